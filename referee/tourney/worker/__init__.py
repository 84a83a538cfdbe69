"""Does the work of a worker's process: it keeps bots alive and plays units of matches."""
