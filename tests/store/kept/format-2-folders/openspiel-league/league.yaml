games:
- 'openspiel:tic_tac_toe'
- 'openspiel:kuhn_poker'
- game: 'openspiel:quoridor'
  rules:
    board_size: 5
    wall_count: 0
bots:
- random
- ../first
matches: 6
seed: 1
schedule: round-robin
workers: 1
limits:
  move: 60s
  faults_in_a_row: 3
luck: false
