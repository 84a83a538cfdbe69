games:
- pickomino
bots:
- random
- ../first
matches: 4
seed: 1
sandbox: true
workers: 1
limits:
  move: 60s
  faults_in_a_row: 3
luck: false
schedule: adaptive
