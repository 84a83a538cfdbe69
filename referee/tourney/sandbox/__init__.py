"""Confines a bot's build and its process."""
