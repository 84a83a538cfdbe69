"""Holds the built-in games, one in each folder. They have no I/O, no clock, and no state but caches.

Most games are a Python file or a plug-in (docs/games/custom.md), and need no change to tourney.
To add a built-in game:

1. Write proto/tourney/v1/GAME.proto with its rules, view, move and event. Add it to `Rules`, `Observation`
   and `Event` in session.proto, and run `uv run scripts/generate_protocol.py`.
2. Write its folder here. Pickomino is the shorter example.
   - __init__.py has a subclass of `BuiltInEngine`.
   - rules/ has the position, its moves and its events. It imports no protobuf.
   - codec.py turns those into messages, and text.py turns messages into words.
   - board/ draws the game in the browser.
   - value/ is the judge, if the game has one. A script in scripts/ fits it.
   - arrays.py and compiled/ have the numbers and the Numba rules for training. Tests compare the compiled
     rules with rules/.
   - vectors.py has the hidden parts and the rare steps of its test vectors.
3. Add its entry point to pyproject.toml, and the same line to `BUILT_IN` in engine/registry.py.
4. Add its laws.py under tests/games/. The suite of laws then plays it, and scripts/write_golden.py writes its
   playthrough.
5. For bot authors, export its messages from `tourney.sdk`, and give it house bots.
"""
