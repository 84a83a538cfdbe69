"""Implements the rules of Balloon Cup and Piñata.

`state` is the course of a turn, and `moves` says what is legal.
"""
