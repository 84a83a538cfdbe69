"""The least that a game can be: three seats, secrets, no events, no value function, and odd scores."""

from tourney.game import CHANCE, OVER, Game


class Auction(Game):
    name = "auction"
    players = 3
    options = {"scale": 100_000.5}

    def __init__(self, players, options):
        self.scale = options["scale"]
        self.worths, self.bids = [], []

    def to_move(self):
        return CHANCE if len(self.worths) < 3 else len(self.bids) if len(self.bids) < 3 else OVER

    def outcomes(self):
        return [(f"worth {worth}", 10 - worth) for worth in range(1, 10)]

    def legal_moves(self):
        return [("bid", bid) for bid in range(10)]

    def play(self, step):
        if len(self.worths) < 3:
            self.worths.append(int(step[-1]))
        else:
            self.bids.append(step[1])

    def view(self, seat):
        return {"worth": self.worths[seat], "bids made": len(self.bids)}

    def scores(self):
        winner = max(range(3), key=self.bids.__getitem__)
        return [
            (self.worths[seat] - self.bids[seat]) * self.scale if seat == winner else 0 for seat in range(3)
        ]
