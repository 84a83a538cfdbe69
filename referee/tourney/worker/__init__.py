"""Private. All that a worker's process does: it keeps bots alive and plays units of matches."""
