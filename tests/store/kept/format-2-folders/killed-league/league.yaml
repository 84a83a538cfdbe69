games:
- pickomino
bots:
- ../dud
- random
- ../slow
matches: 8
seed: 1
schedule: round-robin
workers: 1
limits:
  move: 60s
  faults_in_a_row: 3
luck: false
