"""Reviews stored matches for commands and pages: each match once, by a cache, and on all cores."""
