"""Does the work of the runner's process: it hands matches to workers and stores the results."""
