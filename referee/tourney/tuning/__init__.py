"""Finds better params for a bot: a search on matches that are not stored, and a closing duel."""
