"""Holds the house bots of Pickomino."""
