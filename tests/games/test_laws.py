"""The laws that hold in every game, under every option. A game's own tests are about its rules."""

from collections import Counter
from contextlib import suppress
from itertools import islice
from random import Random

import pytest
from google.protobuf.message import DecodeError

from tests.games.playing import NAMES
from tests.games.variants import VARIANTS
from tourney.engine.base import CHANCE, OVER
from tourney.engine.chance import DealRng
from tourney.engine.replay import Replay, ReplayError

pytestmark = pytest.mark.parametrize("variant", VARIANTS, ids=str)

MAX_STEPS = 20_000


def views(variant, state):
    return [variant.game.encode_view(state, seat) for seat in range(variant.players)]


def choices(state):
    return [outcome for outcome, _ in state.outcomes()] if state.to_move == CHANCE else state.legal_moves()


def after(state, choice):
    state = state.copy()
    (state.resolve if state.to_move == CHANCE else state.play)(choice)
    return state


def seen(variant, state, seat):
    return variant.game.as_seen(variant.game.events(state), seat)


@pytest.mark.parametrize("seed", range(4))
def test_a_match_ends_with_its_pieces_conserved_and_always_a_move(variant, seed):
    state, laws = variant.start(), variant.laws
    for _ in islice(variant.positions(seed, state), MAX_STEPS):
        laws.check_pieces(state)
        if state.to_move != CHANCE:
            moves = state.legal_moves()
            assert state.to_move in range(variant.players)
            assert len(set(moves)) == len(moves) > 0
    assert state.to_move == OVER
    laws.check_pieces(state)
    ranks, scores, _ = state.placings()
    assert len(scores) == variant.players
    assert list(ranks) == [1 + sum(other < rank for other in ranks) for rank in ranks]


def test_a_view_lists_the_legal_moves_in_their_order_to_the_mover_alone(variant):
    game = variant.game
    for state in variant.snapshots(40):
        for seat, encoded in enumerate(views(variant, state)):
            view = game.view_type.FromString(encoded)
            assert view.seat == seat
            listed = [game.step_of(game.event_type(seat=seat, moved=move)) for move in view.legal_moves]
            assert listed == (list(state.legal_moves()) if seat == state.to_move else [])


def test_a_sample_gives_back_the_view_and_its_moves(variant):
    game, random = variant.game, Random(0)
    for state in variant.snapshots(120):
        if state.to_move != CHANCE:
            view = variant.game.encode_view(state, state.to_move)
            sampled = game.sample(game.view_type.FromString(view), random)
            variant.laws.check_pieces(sampled)
            assert variant.game.encode_view(sampled, state.to_move) == view
            assert list(sampled.legal_moves()) == list(state.legal_moves())


def test_a_seat_learns_nothing_of_what_is_hidden(variant):
    random, compared, with_other_secrets = Random(0), 0, 0
    for state in variant.snapshots(60):
        for seat in range(variant.players):
            twin = variant.laws.reshuffle_hidden(state, seat, random)
            variant.laws.check_pieces(twin)
            assert variant.game.encode_view(twin, seat) == variant.game.encode_view(state, seat)
            choice = random.choice(choices(state)[:50])
            if twin.is_possible(choice) if twin.to_move == CHANCE else choice in twin.legal_moves():
                one, other = after(state, choice), after(twin, choice)
                # A step may bring something into the open, and then the view shows it too.
                if variant.game.encode_view(one, seat) == variant.game.encode_view(other, seat):
                    assert seen(variant, one, seat) == seen(variant, other, seat)
                    compared += 1
                    with_other_secrets += views(variant, one) != views(variant, other)
    assert compared >= 40
    assert with_other_secrets >= 20 if variant.laws.HAS_SECRETS else not with_other_secrets


def test_an_outcome_that_only_one_view_shows_is_hidden_in_the_events_of_the_others(variant):
    blind_seats = 0
    for state in variant.snapshots(60):
        if state.to_move == CHANCE:
            one, other = after(state, choices(state)[0]), after(state, choices(state)[-1])
            pairs = zip(views(variant, one), views(variant, other), strict=True)
            blind = [seat for seat, (first, second) in enumerate(pairs) if first == second]
            if len(blind) < variant.players:
                assert all(seen(variant, one, seat) == seen(variant, other, seat) for seat in blind)
                blind_seats += len(blind)
    assert bool(blind_seats) == variant.laws.HAS_SECRETS


def test_a_copy_is_independent_and_meets_the_same_luck(variant):
    luck = DealRng(1, variant.game.name, 0)
    for state in islice(variant.positions(1), 0, None, 23):
        before = views(variant, state), list(state.events)
        twin = state.copy()
        assert (views(variant, twin), twin.events, twin.to_move) == (before[0], [], state.to_move)
        if state.to_move == CHANCE:
            assert twin.draw(luck) == state.draw(luck)
        for _ in islice(variant.positions(2, twin), 30):
            pass
        assert twin.events
        assert (views(variant, state), state.events) == before


def test_the_possible_outcomes_are_those_listed(variant):
    states = list(variant.snapshots(40))
    candidates = {choice for state in states for choice in choices(state)[::7]} | {None}
    for state in states:
        if state.to_move == CHANCE:
            listed = dict(state.outcomes())
            assert len(listed) == len(state.outcomes())
            assert min(listed.values()) > 0
            assert sum(listed.values()) == pytest.approx(1, abs=1e-12)
            tried = candidates.union(listed)
            assert set(filter(state.is_possible, tried)) == set(listed)


def test_chance_is_fair_whatever_came_before(variant):
    """Where a fair outcome falls among the cumulative probabilities is uniform."""
    random, dealt, sampled = Random(0), Counter(), Counter()

    def tenth(state, outcome):
        below = 0
        for listed, probability in state.outcomes():
            if listed == outcome:
                return int(10 * (below + probability * random.random()))
            below += probability
        raise AssertionError(f"{outcome} is not listed")

    for seed in range(0, 16, 2):
        luck = DealRng(seed, variant.game.name, 0)
        for state in islice(variant.positions(seed), 300):
            if state.to_move == CHANCE:
                dealt[tenth(state, state.draw(luck))] += 1
                sampled[tenth(state, state.draw_at_random(random))] += 1
    for counts in (dealt, sampled):
        mean = counts.total() / 10
        # With 9 degrees of freedom, chi-squared passes 34 once in 10,000 times.
        assert sum((counts[part] - mean) ** 2 / mean for part in range(10)) < 34


def test_a_record_replays_to_the_same_end_and_can_be_told_in_words(variant):
    game, record, names = variant.game, variant.record(1), NAMES[: variant.players]
    replay = Replay(record)
    for number, step in enumerate(replay):
        assert game.describe_events(step.events, names).endswith(".")
        if step.seat != CHANCE and number % 5 == 0:
            view = game.view(replay.state, step.seat)
            assert all(name in game.describe_view(view, names) for name in names)
            assert len({game.describe_move(move, step.seat) for move in view.legal_moves}) == len(
                view.legal_moves
            )
    assert replay.state.to_move == OVER
    assert replay.state.placings()[:2] == (tuple(record.ranks), tuple(record.scores))


def lose_a_step(events, at):
    del events[at]


def repeat_the_first_event(events, at):
    events.append(events[0])


def empty_an_event(events, at):
    events[at].Clear()


def name_another_seat(events, at):
    getattr(events[at], events[at].WhichOneof("game")).seat += 7


@pytest.mark.parametrize("damage", [lose_a_step, repeat_the_first_event, empty_an_event, name_another_seat])
def test_a_damaged_record_does_not_replay(variant, damage):
    record = variant.record(1)
    moves = [at for at, event in enumerate(record.events) if variant.game.event_in(event).HasField("moved")]
    damage(record.events, moves[5])
    with pytest.raises(ReplayError, match="match 1 does not replay"):
        list(Replay(record))


def test_a_record_with_a_wrong_byte_raises_nothing_but_a_replay_error(variant):
    whole, random, refused = variant.record(1), Random(0), 0
    del whole.events[60:]
    for _ in range(40):
        record = type(whole).FromString(whole.SerializeToString())
        event = random.choice(record.events)
        encoded = bytearray(event.SerializeToString())
        encoded[random.randrange(len(encoded))] = random.randrange(128)
        with suppress(DecodeError):
            event.CopyFrom(type(event).FromString(bytes(encoded)))
        try:
            list(Replay(record))
        except ReplayError:
            refused += 1
    assert refused


def test_luck_has_a_mean_of_zero(variant):
    judge = variant.game.load_judge()
    states = [state for state in variant.snapshots(40) if state.to_move == CHANCE]
    largest = 0
    for state in states[:2] + states[-5:]:
        lucks = [(judge.luck(state, outcome), probability) for outcome, probability in state.outcomes()]
        for seat in range(variant.players):
            assert sum(luck[seat] * probability for luck, probability in lucks) == pytest.approx(0, abs=1e-9)
        largest = max(largest, *(max(luck) for luck, _ in lucks))
    assert largest > 0


def test_the_judge_gives_chances_that_add_up_and_end_with_the_result(variant):
    judge, last = variant.game.load_judge(), variant.start()
    for state in islice(variant.positions(1, last), 0, None, 19):
        chances = judge.win_chances(state)
        assert len(chances) == variant.players
        assert min(chances) >= 0
        assert sum(chances) == pytest.approx(1, abs=1e-6)
        if state.to_move != CHANCE:
            values = judge.move_values(state)
            assert len(values) == len(state.legal_moves())
            assert all(-1e-9 <= value <= 1 + 1e-9 for value in values)
    ranks = last.placings().ranks
    assert list(judge.win_chances(last)) == pytest.approx([(rank == 1) / ranks.count(1) for rank in ranks])
