"""Private. Commands that work beside a run: check, verify, scaffold and rerun."""
