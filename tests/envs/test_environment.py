"""The environments keep PettingZoo's contract and that of docs/pettingzoo.md."""

import pickle
import sys
from functools import partial

import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.utils.wrappers import TerminateIllegalWrapper

from tests.games.playing import rules_of
from tests.games.variants import VARIANTS
from tourney import InputError, envs
from tourney.engine import registry as games

TABLES = [
    ("balloon-cup", 2, {}),
    ("balloon-cup", 2, {"trade": "wild"}),
    ("pinata", 2, {"wild_values": [7] * 26}),
    ("pickomino", 2, {}),
    ("pickomino", 7, {"lower_tile": "any", "steal": "optional", "short": True}),
]


def started(game="pickomino", seed=1, **arguments):
    env = envs.env(game, **arguments)
    env.reset(seed=seed)
    return env


def highest(mask):
    return mask.nonzero()[0][-1]


def play_out(env):
    """Each agent's reward and info at the end."""
    ends = {}
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, info = env.last()
        assert not truncated
        assert env.observation_space(agent).contains(observation)
        if terminated:
            ends[agent] = {"reward": reward, **info}
        else:
            assert reward == 0
        env.step(None if terminated else highest(observation["action_mask"]))
    return [ends[agent] for agent in env.possible_agents]


# The mask is empty once the match is over. Any other warning of PettingZoo's fails the test.
@pytest.mark.filterwarnings("error", "ignore:Action mask numpy array is all zeros")
@pytest.mark.parametrize(("game", "players", "rules"), TABLES)
def test_pettingzoos_own_tests_pass(game, players, rules):
    make = partial(envs.env, game, players=players, rules=rules)
    env = make()
    for agent in env.possible_agents:
        env.action_space(agent).seed(1)
    api_test(env, num_cycles=100)
    seed_test(make, num_cycles=20)
    render_test(make)


@pytest.mark.filterwarnings("error", "ignore:Action mask numpy array is all zeros")
def test_pettingzoos_own_tests_pass_against_a_house_bot():
    make = partial(envs.env, "pickomino", players=3, opponent="random", seat=2)
    env = make()
    assert env.possible_agents == ["player_2"]
    env.action_space("player_2").seed(1)
    api_test(env, num_cycles=100)
    seed_test(make, num_cycles=20)
    render_test(make)


def test_a_pickled_environment_keeps_its_house_bots_chances():
    env = started("balloon-cup", opponent="random", seat=1)
    copy = pickle.loads(pickle.dumps(env))
    assert play_out(env) == play_out(copy)
    assert env.view("player_1") == copy.view("player_1")


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_the_options_and_the_table_size_reach_the_engine(variant):
    view = started(variant.game.name, players=variant.players, rules=variant.options).view("player_1")
    assert (view.seat, len(view.players)) == (1, variant.players)
    assert view.rules == rules_of(variant.game, variant.options)


def test_options_may_be_none_or_come_from_numpy():
    rules = {"placement": None, "wild_values": np.array([3, 1])}
    view = started("pinata", seed=np.int64(1), players=np.int8(2), rules=rules).view("player_0")
    assert view.rules == rules_of(games.get("pinata"), {"wild_values": (1, 3)})


@pytest.mark.parametrize("game", ["balloon-cup", "pinata"])
def test_the_winner_gets_1_and_the_loser_minus_1(game):
    loser, winner = sorted(play_out(started(game)), key=lambda end: end["score"])
    assert winner == {"reward": 1, "rank": 1, "score": 3, "ending": "finished"}
    assert (loser["reward"], loser["rank"]) == (-1, 2)


def test_a_stall_terminates_and_tied_seats_share_their_reward():
    env = started(players=4, render_mode="ansi")
    state = env.unwrapped._state
    state.table = state.table._replace(stacks=((), (21,), (), (25,)), grill=(36,))
    state.turns = 999
    ends = play_out(env)
    assert [end["reward"] for end in ends] == pytest.approx([-2 / 3, 1 / 3, -2 / 3, 1])
    assert [(end["rank"], end["ending"]) for end in ends] == [(rank, "stalled") for rank in (3, 2, 3, 1)]
    assert "Stalled: 1. player_3 with 2 worms, 2. player_1 with 1 worm, 3. player_0" in env.render()


def test_a_seed_fixes_the_deals_that_follow_and_no_seed_does_not():
    def hands(env, *seeds):
        return [env.reset(seed=seed) or str(env.view("player_0")) for seed in seeds]

    env = envs.env("balloon-cup")
    copy = pickle.loads(pickle.dumps(env))
    assert hands(env, None) != hands(copy, None)
    first, second, again, second_again, other = hands(env, 0, None, 0, None, 1)
    assert (first, second) == (again, second_again)
    assert len({first, second, other}) == 3


@pytest.mark.parametrize("game", games.NAMES)
def test_a_pickled_environment_plays_on_alike(game):
    env = started(game, render_mode="ansi")
    env.step(highest(env.last()[0]["action_mask"]))
    copy = pickle.loads(pickle.dumps(env))
    for each in (env, copy):
        for _ in each.agent_iter(30):
            each.step(highest(each.last()[0]["action_mask"]))
    assert env.render() == copy.render()


def test_an_illegal_action_changes_nothing():
    env = started("balloon-cup")
    before = env.view("player_0")
    with pytest.raises(ValueError, match=r"Action 627 is not legal for seat 0\. `action_mask` allows \d+, "):
        env.step(627)
    with pytest.raises(TypeError, match="whole number, not None"):
        env.step(None)
    assert (env.view("player_0"), env.agent_selection) == (before, "player_0")


def test_pettingzoos_wrapper_can_make_an_illegal_action_lose():
    env = TerminateIllegalWrapper(envs.env("pickomino"), illegal_reward=-1)
    env.reset(seed=1)
    env.last()
    env.step(101)
    rewards = {}
    for agent in env.agent_iter():
        rewards[agent] = env.last()[1]
        env.step(None)
    assert rewards == {"player_0": -1, "player_1": 0}


def test_rendering_shows_the_selected_agents_side(capsys):
    text = started("balloon-cup", render_mode="ansi").render()
    assert "Hand of player_0" in text
    assert "Hand of player_1" not in text
    assert text.endswith("player_0 is to move")
    env = started("balloon-cup", render_mode="human")
    assert capsys.readouterr().out == f"{text}\n\n"
    env.step(highest(env.last()[0]["action_mask"]))
    assert "Hand of player_1" in capsys.readouterr().out
    with pytest.warns(UserWarning, match="render_mode"):
        assert started().render() is None


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"game": "chess"}, "no game 'chess'. Choose from: balloon-cup, pinata, pickomino"),
        ({"players": 8}, "Pickomino is for 2 to 7 players, not 8"),
        ({"game": "pinata", "players": 2.0}, "Piñata is for 2 players, not 2.0"),
        ({"rules": "short"}, "`rules` is a dict"),
        ({"rules": {"trade": "bag"}}, "no Pickomino option 'trade'. Choose from: lower_tile, steal, short"),
        ({"rules": {"steal": True}}, "rules.steal: There is no value 'true'. Choose from: forced, optional"),
        ({"rules": {"short": 2}}, "rules.short: Expected true or false, not '2'"),
        *(
            ({"game": "pinata", "rules": {"wild_values": values}}, "a whole number from 1 to 13")
            for values in ([0], [14], [1.5], [True])
        ),
        ({"game": "pinata", "rules": {"wild_values": [1] * 27}}, "at most 26 numbers"),
        ({"render_mode": "rgb_array"}, "no render mode 'rgb_array'. Choose from: ansi, human"),
        ({"opponent": "best"}, "no house bot 'best'. Choose from: random, greedy, planner, expert"),
        ({"opponent": "greedy", "seat": 2}, "A seat is a whole number from 0 to 1, not 2"),
        ({"seat": 1}, "needs `opponent`"),
        ({"seed": -1}, "A seed is a whole number from 0 up, not -1"),
        ({"seed": "1"}, "not '1'"),
    ],
)
def test_a_wrong_argument_is_named(arguments, words):
    with pytest.raises(InputError, match=words):
        started(**arguments)


def test_a_view_needs_a_reset_and_an_agent():
    with pytest.raises(RuntimeError, match="reset"):
        envs.env("pickomino").view("player_0")
    with pytest.raises(InputError, match="no agent 'player_2'"):
        started().observe("player_2")


def test_without_numba_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[fast\]"'):
        envs.vector("pickomino", 8)


def test_without_pettingzoo_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[pettingzoo\]"'):
        envs.env("pickomino")
