games:
- pickomino
bots:
- name: greedy
  house: greedy
- name: random
  house: random
schedule: adaptive
matches: 2
luck: true
limits:
  move: 60.0
