protocol: stdio
command: perl bot.pl
games: pickomino
