script: mine.py
params:
  move: 1
