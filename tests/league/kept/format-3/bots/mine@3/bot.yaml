script: mine.py
params:
  move: 2
