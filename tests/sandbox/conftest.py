import pytest

LOTTERY = """
from tourney.game import CHANCE, OVER, Game


class Lottery(Game):
    "Both seats see a ticket of twelve random digits, and then the higher pick wins."

    name = "lottery"
    players = 2

    def __init__(self, players, options):
        self.steps = []

    def to_move(self):
        return (*[CHANCE] * 12, 0, 1, OVER)[len(self.steps)]

    def legal_moves(self):
        return [0, 1, 2]

    def outcomes(self):
        return [(digit, 1) for digit in range(10)]

    def play(self, step):
        self.steps.append(step)

    def view(self, seat):
        return {"ticket": "<" + "".join(map(str, self.steps[:12])) + ">"}

    def scores(self):
        return self.steps[12:]
"""


@pytest.fixture
def lottery(here, sandbox):
    """A working directory with a tiny game whose deals can be told apart."""
    (here / "lottery.py").write_text(LOTTERY)
    return here
