command:
- sh
- bot.sh
protocol: stdio
