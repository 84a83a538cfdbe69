# This bot against two house bots. Play it with: tourney run tournament.yaml
games: [balloon-cup, pinata, pickomino]
bots:
  - {name: mine, dir: .}
  - random
  - greedy
matches: 100
