"""House bots for Balloon Cup and Piñata."""
