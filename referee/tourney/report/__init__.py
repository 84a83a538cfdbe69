"""Shows a run: terminal tables, data formats, the HTML report and the replay viewer."""
