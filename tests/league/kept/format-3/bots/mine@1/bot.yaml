script: mine.py
