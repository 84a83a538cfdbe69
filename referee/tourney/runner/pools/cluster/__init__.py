"""Runs workers on a Dask cluster.

Each thread of a Dask worker drives one of tourney's own worker processes.
"""
