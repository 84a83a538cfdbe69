"""The laws that need the engine's insides. tests/games/test_laws.py checks them."""

from collections import Counter

from tourney.games.balloon_cup.rules.moves import TRIPLE, WILD_TRADING
from tourney.games.balloon_cup.rules.pieces import (
    COLOUR,
    COLOURS,
    CUBES,
    HAND_SIZE,
    TROPHY_COST,
    WILD,
    without,
)

HAS_SECRETS = True


def check_pieces(state):
    on_table = b"".join(side for tile in state.tiles for side in tile.sides)
    cards = [*state.hands[0], *state.hands[1], *state.deck, *state.discards, *on_table]
    assert sorted(cards) == list(state.rules.cards)
    for seat, hand in enumerate(state.hands):
        assert len(hand) == HAND_SIZE if state.to_move >= 0 else len(hand) <= HAND_SIZE
        assert hand == sorted(hand)
        assert Counter(state.shown[seat]) <= Counter(state.deduced(seat)) <= Counter(hand)
    for tile in state.tiles:
        assert len(tile.cubes) in (0, tile.size) or tile.size in state.unfilled
        for side in tile.sides:
            assert len(side) <= len(tile.cubes)
            assert Counter(COLOUR[card] for card in side if COLOUR[card] != WILD) <= Counter(tile.cubes)
    _check_cubes(state)


def _check_cubes(state):
    taken = state.taken()
    assert len(set(taken)) == len(taken)
    in_game = state.bag + b"".join(state.cubes) + b"".join(tile.cubes for tile in state.tiles)
    spent = {colour: CUBES.count(colour) - in_game.count(colour) for colour in COLOURS}
    for colour in COLOURS:
        if colour not in taken:
            assert spent[colour] == 0
        elif state.rules.trade != WILD_TRADING:
            assert spent[colour] == TROPHY_COST[colour]
    # In a claim, a triple leaves the game for each cube that is missing.
    surplus = sum(spent.values()) - sum(TROPHY_COST[colour] for colour in taken)
    assert surplus >= 0
    assert surplus % (TRIPLE - 1) == 0


def reshuffle_hidden(state, seat, random):
    """The same position, but the other seat's unknown cards are dealt afresh from them and the deck."""
    twin, other = state.copy(), 1 - seat
    secret = without(bytes(state.hands[other]), state.deduced(other))
    unseen = random.sample(list(secret + state.deck), k=len(secret + state.deck))
    twin.hands[other] = sorted([*state.deduced(other), *unseen[: len(secret)]])
    twin.deck = bytes(unseen[len(secret) :])
    if state.to_move == other:
        # That a seat has exchanged and can now place is public, so such a hand must stay one that can.
        twin.go_on()
        if (twin.to_move, twin.phase) != (state.to_move, state.phase):
            return state.copy()
    return twin
