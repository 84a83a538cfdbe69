"""Finds, hashes, copies and unpacks the files that make a bot."""
