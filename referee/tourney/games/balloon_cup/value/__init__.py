"""Private. The value function: a position becomes a row, then features, which a small network weighs."""
