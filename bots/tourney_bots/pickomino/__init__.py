"""Private. The house bots of Pickomino."""
