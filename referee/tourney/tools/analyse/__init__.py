"""Asks bots, the value function and playouts about one position."""
