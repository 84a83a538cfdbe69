"""Implements the rules of Pickomino.

`state` is the course of a turn, and `table` says which tile it ends with.
"""
