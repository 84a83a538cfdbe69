# A folder of strangers' bots, in a sandbox. docs/contests.md takes it to a published report.
contest: true
games: [balloon-cup]
bots:
  - submissions/*
  - greedy                # a yardstick
schedule: {swiss: {rounds: 3}}
matches: 20
limits: {move: 200ms, bank: 2s, startup: 10s, memory: 512MB}
