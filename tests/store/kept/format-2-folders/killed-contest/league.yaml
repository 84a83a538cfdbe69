games:
- pickomino
bots:
- random
- ../slow
matches: 12
schedule: round-robin
contest: true
workers: 1
limits:
  move: 60s
  faults_in_a_row: 3
luck: false
