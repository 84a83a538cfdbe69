"""Builds, starts, limits and ends bots' processes."""
