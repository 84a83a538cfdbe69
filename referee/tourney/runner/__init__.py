"""Private. All that the runner's process does: it hands matches to workers and stores the results."""
