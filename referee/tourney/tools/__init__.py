"""Holds the work of the commands that act beside a run, such as check, verify, scaffold and rerun."""
