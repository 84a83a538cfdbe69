"""Plays the network that train.py wrote. It needs only numpy."""

import sys
from pathlib import Path

import numpy as np
from policy import chances, features, forward

from tourney.envs import move_of, observe
from tourney.sdk import PickominoMove, PickominoView, run_batch

FILE = Path(__file__).with_name("weights.npz")
if not FILE.exists():
    sys.exit("There is no weights.npz beside bot.py. Run train.py first.")
WEIGHTS = list(np.load(FILE).values())


def choose_all(views: list[PickominoView]) -> list[PickominoMove]:
    arrays = [observe(view) for view in views]
    outputs = forward(WEIGHTS, features(np.stack([each["observation"] for each in arrays])))[-1]
    actions = chances(outputs, np.stack([each["action_mask"] for each in arrays])).argmax(axis=1)
    return [move_of(view, action) for view, action in zip(views, actions, strict=True)]


if __name__ == "__main__":
    run_batch(choose_all)
