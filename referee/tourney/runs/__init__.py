"""Private. The run loop, and all that starts or reads a run."""
