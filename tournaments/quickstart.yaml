# Both games between house bots. Run it with: tourney run tournaments/quickstart.yaml
games: [balloon-cup, pickomino]
bots: [random, greedy, planner]
matches: 60
seed: 1
