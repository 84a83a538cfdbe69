"""Positions written in a few words.

A colour is a letter: Red, Yellow, Green, Blue, grEy, Wild. Cards are "r7 e13", cubes and trophies are "rre".
"""

from tests.games.playing import NAMES, rules_of
from tourney.engine.base import CHANCE
from tourney.games.balloon_cup import BALLOON_CUP
from tourney.games.balloon_cup.rules.moves import Placement
from tourney.games.balloon_cup.rules.pieces import CUBES, HAND_SIZE, TROPHY_COST, card_of, without
from tourney.games.balloon_cup.rules.tiles import MOUNTAIN, PLAIN, Tile

LETTERS = " rygbew"


def cubes(letters):
    return bytes(sorted(map(LETTERS.index, letters)))


def cards(words):
    return bytes(card_of(LETTERS.index(word[0]), int(word[1:])) for word in words.split())


def plain(colours, first="", second=""):
    return Tile(len(colours), PLAIN, cubes(colours), (cards(first), cards(second)))


def mountain(colours, first="", second=""):
    return Tile(len(colours), MOUNTAIN, cubes(colours), (cards(first), cards(second)))


def place(card, tile, side):
    return Placement(cards(card)[0], tile, side)


def position(
    *tiles,
    hands=("", ""),
    held=("", ""),
    trophies=("", ""),
    bag=None,
    deck=None,
    seat=0,
    game=BALLOON_CUP,
    **options,
):
    """The seat's turn. Other tiles are out of the game, and cards that fit nowhere fill the hands."""
    state = game.start(rules_of(game, options), 2)
    for tile in tiles:
        state.tiles[tile.size - 1] = tile
    state.cubes = [cubes(letters) for letters in held]
    state.trophies = [cubes(letters) for letters in trophies]
    on_tiles = b"".join(tile.cubes for tile in tiles)
    spent = bytes(colour for colour in state.taken() for _ in range(TROPHY_COST[colour]))
    state.bag = without(CUBES, on_tiles + b"".join(state.cubes) + spent) if bag is None else cubes(bag)

    named = b"".join(side for tile in tiles for side in tile.sides) + cards(" ".join([*hands, deck or ""]))
    rest = without(state.rules.cards, named)
    for index, words in enumerate(hands):
        useless = [card for card in rest if card // 16 not in on_tiles + cubes("w")]
        state.hands[index] = sorted([*cards(words), *useless][:HAND_SIZE])
        assert len(state.hands[index]) == HAND_SIZE
        rest = without(rest, state.hands[index])
    state.deck, state.discards = (rest, b"") if deck is None else (cards(deck), rest)
    state.seat, state.unfilled = seat, ()
    state.go_on()
    return state


def play(state, move, *outcomes):
    """Make a legal move. Chance brings the given outcomes, and after them the first that it can."""
    assert move in state.legal_moves()
    state.play(move)
    wanted = list(outcomes)
    while state.to_move == CHANCE:
        outcome = wanted.pop(0) if wanted else state.outcomes()[0][0]
        assert state.is_possible(outcome)
        state.resolve(outcome)
    assert not wanted
    return state


def view_of(state, seat=None):
    return BALLOON_CUP.view(state, state.to_move if seat is None else seat)


def events_of(state):
    return BALLOON_CUP.events(state)


def story(state):
    """All that has happened, in words."""
    steps = []
    for event in events_of(state):
        if BALLOON_CUP.step_of(event) is not None or not steps:
            steps.append([])
        steps[-1].append(event)
    return " ".join(BALLOON_CUP.describe_events(step, NAMES[:2]) for step in steps)
