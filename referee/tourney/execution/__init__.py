"""Private. Runs work units on worker processes or on a cluster; the only part that knows which."""
