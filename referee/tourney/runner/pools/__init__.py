"""Provides pools of workers, on this machine or on a cluster."""
