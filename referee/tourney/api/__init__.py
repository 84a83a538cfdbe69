"""Holds the public Python, which is imported from `tourney` itself."""
