"""No view of an OpenSpiel game tells a seat more than it may know."""

import json
import re
from random import Random

import pytest

from tests.game.test_openspiel import NEEDED, played
from tests.game.writing import run
from tests.store.making import cli
from tourney import InputError
from tourney.config import game_entry
from tourney.engine import registry
from tourney.engine.base import CHANCE, OVER
from tourney.engine.custom import openspiel, openspiel_secrets
from tourney.engine.replay import Replay

pytestmark = pytest.mark.slow
pyspiel = pytest.importorskip("pyspiel")

# Small games, in which different matches often look alike to a seat.
SMALL = {
    "battleship": {
        "board_height": 3,
        "board_width": 3,
        "ship_sizes": "[2]",
        "ship_values": "[1.0]",
        "num_shots": 3,
    },
    "bridge": {"use_double_dummy_result": False},
    "dark_chess": {"board_size": 4, "fen": "k2r/4/4/R2K w - - 0 1"},
    "go_fish": {"ranks": 6, "initial_cards": 3},
    "kriegspiel": {"board_size": 4},
    "oh_hell": {"num_tricks_fixed": 3},
    "phantom_go": {"board_size": 3},
    "rbc": {"board_size": 4, "sense_size": 1},
}
# Lines that the rules make public, but that a game's tensors leave out.
ANNOUNCED = {
    "euchre": r"Declarer go alone: .*",
    "kriegspiel": r"(\?|[a-d]\d[a-d]\d\w?) .*",
    "phantom_go": r"(In p|P)revious move .*",
}
# These have no tensors. Their strings were checked by reading OpenSpiel's code.
WITHOUT_TENSORS = {
    *("coin_game", "coordinated_mp", "cribbage", "liars_dice_ir", "phantom_ttt_ir", "repeated_poker"),
    "social_deduction",
}


def tensors(state, seat):
    kind = state.get_game().get_type()
    return (
        kind.provides_observation_tensor and tuple(state.observation_tensor(seat)),
        kind.provides_information_state_tensor and tuple(state.information_state_tensor(seat)),
    )


def compare_lookalikes(name):
    """Play matches that differ in one step. While a seat has had the same tensors, it must get the same view.

    Return how many pairs of different histories were compared.
    """
    entry = game_entry(f"openspiel:{name}", rules=SMALL.get(name))
    game, random, seats = registry.of(entry), Random(0), range(entry.players)
    first_seen, model, compared, steps, number = {}, [], 0, 0, 0
    while steps < 1000 or (compared < 30 and steps < 20_000):
        number += 1
        state, history, knowledge = (
            game.start(game.rules(entry.rules), entry.players),
            [],
            [[] for _ in seats],
        )
        changed = random.randrange(len(model)) if number % 6 != 1 else None
        while state.to_move != OVER and len(history) < 80:
            for seat in seats if state.to_move != CHANCE else ():
                known = hash(tensors(state.position.state, seat))
                if knowledge[seat][-1:] != [known]:
                    knowledge[seat].append(known)
                view = json.loads(state.encode_view(seat))
                actions = tuple(move["action"] for move in view["legal_moves"])
                key = (seat, *knowledge[seat], actions or f"{state.to_move} is to move after {len(history)}")
                lines = [line for text in view["state"].values() for line in text.splitlines()]
                shown = [line for line in lines if not re.fullmatch(ANNOUNCED.get(name, ""), line)]
                earlier, its_history = first_seen.setdefault(key, ((shown, view["legal_moves"]), history[:]))
                assert (shown, view["legal_moves"]) == earlier, f"seat {seat} tells two matches apart"
                compared += its_history != history
            at, legal = len(history), state.choices()
            follows = changed not in (None, at) and at < len(model) and model[at] in legal
            history.append(model[at] if follows else random.choice(legal))
            if state.to_move != CHANCE:
                knowledge[state.to_move].append(history[-1])
            state.play(history[-1])
        model = history if changed is None else model
        steps += len(history)
    return compared


@pytest.mark.parametrize("name", sorted(openspiel_secrets.CHECKED - WITHOUT_TENSORS))
def test_a_view_shows_no_more_than_the_games_tensors(name):
    assert compare_lookalikes(name) >= 30


@pytest.mark.parametrize("name", ["repeated_leduc_poker", "go_fish", "dark_hex"])
def test_that_comparison_finds_the_leaks_that_are_masked(name, monkeypatch):
    monkeypatch.delitem(openspiel_secrets._MASKS, name)
    with pytest.raises(AssertionError, match="tells two matches apart"):
        compare_lookalikes(name)


def test_only_the_mover_of_an_efg_game_gets_its_information_set(here):
    (here / "kuhn.efg").write_text(pyspiel.get_kuhn_poker_efg_data())
    replay = Replay(played(game_entry("openspiel:efg_game", rules=NEEDED["openspiel:efg_game"])))
    told = [
        [any(replay.game.view(replay.state, seat).state.values()) for seat in (step.seat, 1 - step.seat)]
        for step in replay
        if step.seat != CHANCE
    ]
    assert told and all(each == [True, False] for each in told)


def test_a_seat_of_repeated_leduc_never_gets_the_others_card_between_hands():
    views = []
    played(game_entry("openspiel:repeated_leduc_poker", 3, {"num_hands": 4}), views)
    between = [view for view in views if "Cards (" in view.state["observation"]]
    assert {view.seat for view in between} == {0, 1, 2}
    for view in between:
        for text in view.state.values():
            _, *cards = re.search(r"Cards \(.*\): (.*)", text)[1].split()
            assert [card != "?" for card in cards] == [seat == view.seat for seat in range(3)]


def test_every_playable_game_with_hidden_information_is_checked():
    hidden = {kind.short_name for kind in pyspiel.registered_games() if kind.information.name[:3] == "IMP"}
    playable = {name.removeprefix("openspiel:") for name in openspiel.playable()}
    assert hidden & playable == openspiel_secrets.CHECKED


def test_a_game_that_is_not_checked_is_refused_while_its_runs_stay_readable(here, monkeypatch):
    run(here, games=["openspiel:kuhn_poker"])
    monkeypatch.setattr(openspiel, "CHECKED", set())
    registry.get.cache_clear()
    try:
        with pytest.raises(InputError, match="nobody has checked"):
            game_entry("openspiel:kuhn_poker")
        assert "openspiel:kuhn_poker" not in openspiel.playable()
        assert "nobody has checked" in cli("resume", "run", "--matches", 4, code=2).stderr
        assert "Verified 2 matches" in cli("verify", "run").stdout
        assert "wins" in cli("log", "run", 1).stdout
    finally:
        registry.get.cache_clear()
