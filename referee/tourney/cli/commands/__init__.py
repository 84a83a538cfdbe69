"""Holds one thin module for each command.

Each imports the rest inside its function, to keep `--help` quick.
"""
