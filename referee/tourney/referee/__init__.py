"""Plays matches between seats: clocks, batching, blame and the record. No I/O."""
