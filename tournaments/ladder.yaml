# The house bots, each against all the others.
games:
  - balloon-cup
  - pinata
  - pickomino
  - {game: pickomino, players: 4, name: pickomino-4}
bots: [random, greedy, planner, expert]
matches: 400
luck: false
seed: 20261225
