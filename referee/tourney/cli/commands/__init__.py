"""One thin module for each command. They import the rest inside the function, to keep `--help` quick."""
