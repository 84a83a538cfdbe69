"""Private. Sets of workers, on this machine or on a cluster."""
