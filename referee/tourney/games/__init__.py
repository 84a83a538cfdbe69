"""Private. The built-in games, a folder each: no I/O, no clock, and no state but caches."""
