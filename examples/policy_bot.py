"""A policy over the arrays of `tourney.envs`, as a bot. It needs numpy, but not PettingZoo."""

import numpy as np

from tourney.envs import move_of, observe
from tourney.sdk import PickominoMove, PickominoView, run_batch

PIPS = np.array([1, 2, 3, 4, 5, 5])


def policy(observations: np.ndarray) -> np.ndarray:
    """A row of scores, one for each action, for each row of observations. Put your network here.

    This one plays Pickomino: it keeps high faces, and stops once it has a worm and 23 or more.
    """
    roll, kept, total = observations[:, 0:6], observations[:, 6:12], observations[:, 12:13]
    has_worm = (kept[:, 5:6] > 0) | (np.arange(6) == 5)
    totals = total + roll * PIPS
    scores = np.zeros((len(observations), 102))
    scores[:, 0:6] = 10 + roll * (PIPS - 3) + 3 * has_worm  # keep a face and roll again
    scores[:, 6:12] = totals * np.where(has_worm & (totals >= 23), 10, 0.1)  # keep a face and stop
    return scores


def choose_all(views: list[PickominoView]) -> list[PickominoMove]:
    arrays = [observe(view) for view in views]
    scores = policy(np.stack([each["observation"] for each in arrays]))
    masks = np.stack([each["action_mask"] for each in arrays])
    actions = np.where(masks, scores, -np.inf).argmax(axis=1)
    return [move_of(view, action) for view, action in zip(views, actions, strict=True)]


if __name__ == "__main__":
    run_batch(choose_all)
