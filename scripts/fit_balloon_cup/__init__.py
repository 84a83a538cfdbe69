"""Fits the value function of Balloon Cup and Piñata. See `__main__`."""
