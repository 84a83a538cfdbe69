"""What a game is, and how games are found."""
