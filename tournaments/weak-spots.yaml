# Two copies of planner, each with one planted weakness in each game: tourney profile last --bot timid
games: [pickomino, balloon-cup]
bots:
  - planner
  - {name: timid, script: ../examples/weak_spots.py, params: {pickomino: timid, balloon_cup: climber}}
  - {name: proud, script: ../examples/weak_spots.py, params: {pickomino: proud, balloon_cup: polite}}
schedule: {gauntlet: [planner]}
matches: 60
seed: 1
luck: false
