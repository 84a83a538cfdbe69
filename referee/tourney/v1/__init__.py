"""Holds the protocol's messages, generated from proto/ by scripts/generate_protocol.py."""
