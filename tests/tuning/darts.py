"""One throw each, with a shaky hand: the nearest to the target wins. It has no value function."""

from tourney.game import CHANCE, OVER, Game


class Darts(Game):
    name = "darts"
    players = range(2, 5)
    options = {"target": 70}

    def __init__(self, players, options):
        self.seats, self.target = players, options["target"]
        self.wobbles, self.aims = [], []

    def to_move(self):
        if len(self.wobbles) < self.seats:
            return CHANCE
        return len(self.aims) if len(self.aims) < self.seats else OVER

    def outcomes(self):
        return [(wobble, 1) for wobble in range(-15, 16)]

    def legal_moves(self):
        return list(range(101))

    def play(self, step):
        (self.wobbles if len(self.wobbles) < self.seats else self.aims).append(step)

    def view(self, seat):
        return {}

    def scores(self):
        return [-abs(aim + wobble - self.target) for aim, wobble in zip(self.aims, self.wobbles, strict=True)]
