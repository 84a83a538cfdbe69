"""Makes bots from what a config or a command names: files, folders, archives, notebooks and downloads."""
