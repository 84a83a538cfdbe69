"""Private. Leagues: versions of bots that are added over time, and the runs that rate them."""
