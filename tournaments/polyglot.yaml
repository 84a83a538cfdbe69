# The six starters, built where they lie. They need their toolchains: see docs/starters.md.
# All follow the same strategy, so they finish level.
games: [balloon-cup, pickomino]
bots:
  - ../bots/starters/python
  - ../bots/starters/typescript
  - ../bots/starters/go
  - ../bots/starters/rust
  - ../bots/starters/java
  - ../bots/starters/cpp
matches: 20
