script: bot.py
