"""Holds the house bots for Balloon Cup and Piñata."""
