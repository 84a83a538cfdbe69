"""Plays every game by trying its moves in copies of the game, with the hidden cards dealt at random."""

from random import Random

from tourney.sdk import BalloonCupView, Match, PickominoView, Position, run, sample


def choose(view: BalloonCupView | PickominoView, match: Match) -> int:
    rollouts, depth = match.params.get("rollouts", 8), match.params.get("depth", 0)
    totals = [0.0] * len(view.legal_moves)
    for _ in range(rollouts):
        # All moves are tried in the same world, so that they differ by merit and not by luck.
        seed = match.random.getrandbits(32)
        for move in range(len(totals)):
            random = Random(seed)
            position = sample(view, random)
            position.play(move)
            totals[move] += roll_out(position, depth, random)[view.seat]
    best = totals.index(max(totals))
    match.note(f"wins {totals[best] / rollouts:.0%}")
    return best


def roll_out(position: Position, depth: int, random: Random) -> list[float]:
    """Each seat's chance to win after `depth` random moves. At the end of a game, that is the result."""
    for _ in range(depth):
        if position.to_move is None:
            break
        position.play(random.randrange(position.legal_move_count()))
    return list(position.win_chances())


if __name__ == "__main__":
    run(choose)
