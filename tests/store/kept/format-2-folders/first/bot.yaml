protocol: stdio
command: sh bot.sh
