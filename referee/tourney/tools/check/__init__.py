"""`tourney check`: puts one bot through named steps."""
