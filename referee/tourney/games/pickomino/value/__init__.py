"""The value function: a network judges positions between turns, and a solver plays a turn exactly."""
