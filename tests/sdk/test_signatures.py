"""Every kind of callable is a bot, and gets the match only if it asks for it."""

from dataclasses import dataclass
from functools import partial, wraps
from operator import attrgetter

import pytest

from tests.runner.playing import faults_of, play
from tests.sdk.asking import Asked
from tourney.sdk import Match, run_batch

SEAT = 3


def timed(function):
    return lambda *arguments, **keywords: function(*arguments, **keywords)


def wrapped(function):
    return wraps(function)(timed(function))


def given_a_table(function):
    return wraps(function)(lambda view: function(view, {"best": SEAT}))


class Timed:
    def __init__(self, function):
        self.function = function

    def __call__(self, *arguments):
        return self.function(*arguments)


def annotated(view, m: Match | None = None):
    return m.seat


def bot_class(choose, **more):
    return type("Bot", (), {"choose": choose, **more})


@dataclass
class Deep:
    depth: int = SEAT

    def choose(self, view):
        return self.depth


@dataclass
class Seated:
    match: Match
    offset: int = 1

    def choose(self, view):
        return self.match.seat + self.offset


FUNCTIONS = {
    "view": lambda view: SEAT,
    "match": lambda view, m: m.seat,
    "optional match": lambda view, match=None: match.seat,
    "optional match by a longer name": lambda view, the_match=None: the_match.seat,
    "annotated": annotated,
    "option": lambda view, depth=SEAT: depth,
    "mismatch": lambda view, mismatch_penalty=SEAT: mismatch_penalty,
    "match bonus": lambda view, match_bonus=SEAT: match_bonus,
    "variadic": lambda *arguments: arguments[1].seat,
}
BOTS = {
    **FUNCTIONS,
    **{
        f"{name}, {decorator.__name__}": decorator(function)
        for name, function in FUNCTIONS.items()
        for decorator in (timed, wrapped, Timed, partial)
    },
    "twice decorated": timed(timed(FUNCTIONS["option"])),
    "keyword": lambda view, *, match: match.seat,
    "after an option": lambda view, depth=0, match=None: match.seat + depth,
    "decorator that adds an argument": given_a_table(lambda view, table: table["best"]),
    "partial of a decorated function": partial(timed(lambda view, depth: depth), depth=SEAT),
    "decorated object": type("Bot", (), {"__call__": timed(lambda self, view: SEAT)})(),
    "partial by position": partial(lambda depth, view: depth, SEAT),
    "partial by keyword": partial(lambda view, depth, match: match.seat + depth, depth=0),
    "compiled": attrgetter("seat"),
    "object": type("Bot", (), {"__call__": lambda self, view, match: match.seat})(),
    "bound method": Deep().choose,
    "static": bot_class(staticmethod(lambda view: SEAT)),
    "static with match": bot_class(staticmethod(lambda view, match: match.seat)),
    "classmethod": bot_class(classmethod(lambda cls, view: SEAT)),
    "classmethod with match": bot_class(classmethod(lambda cls, view, match: match.seat)),
    "decorated method": bot_class(timed(lambda self, view: SEAT)),
    "decorated method with an option": bot_class(timed(lambda self, view, depth=SEAT: depth)),
    "decorated __init__": bot_class(lambda self, view: SEAT, __init__=timed(lambda self: None)),
    "class with an option": Deep,
    "partial of a class": partial(Seated, offset=0),
}


def first_moves(bot, **options):
    return Asked(bot, **options).open(*[{"seat": SEAT}] * 2, legal_move_count=9, pickomino={"seat": SEAT})


@pytest.mark.parametrize("name", BOTS)
def test_it_plays(name):
    assert [(move.error, move.index) for move in first_moves(BOTS[name])] == [("", SEAT)] * 2


@pytest.mark.parametrize("bot", [lambda views: [SEAT] * len(views), lambda _, ms: [m.seat for m in ms]])
def test_a_decorated_batch_plays(bot):
    assert [move.index for move in first_moves(timed(bot), runner=run_batch)] == [SEAT] * 2


@pytest.mark.parametrize("bot", [lambda view: annotated(), lambda view, match: annotated()])
def test_a_decorated_bot_is_told_of_its_own_wrong_call(bot):
    for move in first_moves(timed(bot)):
        assert "annotated() missing 1 required" in move.error
        assert '_signatures.py"' not in move.error.replace("test_signatures", "")


@pytest.mark.slow
def test_such_bots_play_whole_matches(here):
    shapes = {
        "static": "type('Bot', (), {'choose': staticmethod(lambda view: 0)})",
        "decorated": "(lambda choose: lambda *arguments: choose(*arguments))(lambda view: 0)",
        "default": "lambda view, mismatch_penalty=0.5: int(mismatch_penalty)",
    }
    for name, shape in shapes.items():
        (here / f"{name}.py").write_text(f"from tourney.sdk import run\nrun({shape})\n")
    run = play("run", *(f"{name}.py" for name in shapes), matches=2, limits={"move": 30})
    assert len(run.matches()) == 6
    assert [faults_of(run, name) for name in shapes] == [[]] * 3
