import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.referee.hosting import Host
from tourney.engine.replay import Replay
from tourney.model import Fault, unpack
from tourney.referee.match import final_ranks
from tourney.referee.session import Failure
from tourney.v1.record_pb2 import MatchRecord
from tourney.v1.session_pb2 import BotMessage, Hello, Move


def kinds(results):
    return [fault.kind for result in results for fault in result.faults]


def outcomes(results):
    return [result._replace(thinking_us=()) for result in results]


def test_a_start_comes_with_the_first_observation_and_an_end_follows_it():
    host = Host(matches=3, open_matches=3)
    results = host.play_out()
    for line in host.lines:
        first = line.received[0]
        assert [start.match_id for start in first.starts] == [each.match_id for each in first.observations]
        ids = [each.id for message in line.received for each in message.observations]
        assert ids == list(range(1, len(ids) + 1))
        ends = [end for message in line.received for end in message.ends]
        assert sorted((end.match_id, tuple(end.ranks)) for end in ends) == [(r.id, r.ranks) for r in results]
    observation = host.lines[0].received[0].observations[0]
    assert (observation.move_time_ms, observation.bank_ms) == (1000, 5000)
    assert observation.legal_move_count == len(observation.balloon_cup.legal_moves)


def test_a_match_never_started_gets_no_end():
    host = Host()
    host.send(0, Move(observation_id=1, error="no"))
    host.play_out()
    assert host.lines[1].received == []
    assert host.lines[0].received[-1].ends[0].fault.detail == "no"


def test_events_are_the_record_with_the_other_seats_cards_hidden():
    host = Host(events=True)
    host.play_out()
    record = MatchRecord.FromString(unpack(host.referee.played[0].record))
    for event in record.events:
        if event.balloon_cup.HasField("drew_card") and event.balloon_cup.seat == 0:
            event.balloon_cup.drew_card.ClearField("card")
    messages = host.lines[1].received
    seen = [
        event
        for message in messages
        for each in (*message.ends, *message.observations)
        for event in each.events
    ]
    assert seen == list(record.events)


def test_answers_may_be_split_and_in_any_order():
    whole, split = Host(matches=5, open_matches=5), Host(matches=5, open_matches=5)
    for id_ in reversed(split.asked(0)):
        assert len(split.lines[0].received) == 1
        split.send(0, Move(observation_id=id_, index=0))
    assert split.play_out() == whole.play_out()


def test_overtime_comes_out_of_the_bank_until_it_is_empty():
    host = Host(move=1, bank=2)
    host.answer(0, after=2.5)
    while not host.asked(0):
        host.answer(1)
    assert host.lines[0].received[-1].observations[0].bank_ms == 500
    host.answer(0, after=1.6)
    (result,) = host.play_out()
    ((seat, kind, detail),) = result.faults
    assert (seat, kind) == (0, "timeout")
    assert detail.splitlines() == [
        "used 1.600 s on a move, with 1 s and 0.500 s left of a bank of 2 s.",
        "The rest of the bank went on 1 slow move, most of all on move 1 (1.500 s).",
        "That was 1.600 s of wall time and 0.250 s of CPU time; 0.000 s was credited for the machine's load.",
    ]


def test_time_credited_for_load_is_neither_charged_nor_recorded():
    host = Host(move=1, bank=0)
    host.lines[0].credit = 2.5
    host.answer(0, after=3)
    (result,) = host.play_out()
    assert (result.faults, result.thinking_us[0]) == ((), 500_000)


@pytest.mark.parametrize(
    ("ignores_ends", "on_the_end", "on_the_move", "thinking_us"),
    [
        (False, 4.5, 0.75, 750_000),
        (False, 5.25, 0.5, 750_000),
        (False, 0.125, 1.25, None),
        (False, 6.25, 0, None),
        (False, None, 5.5, 1_000_000),
        (False, None, 6.25, None),
        (True, None, 1.25, None),
    ],
)
def test_an_end_has_a_time_of_its_own(ignores_ends, on_the_end, on_the_move, thinking_us):
    """`on_the_end` is None for a bot that does not say when it is done, and `thinking_us` for a timeout."""
    host = Host(matches=2, ignores_ends=ignores_ends, move=1, bank=0, end=5)
    host.send(0, Move(observation_id=1, error="the first match ends at once"))
    if on_the_end:
        host.send_bytes(0, BotMessage(ends_done=1).SerializeToString(), after=on_the_end)
    host.answer(0, after=on_the_move)
    second = host.play_out()[1]
    assert (kinds([second]), second.thinking_us[0]) == (
        ([], thinking_us) if thinking_us else (["timeout"], 0)
    )


def test_each_end_of_a_batch_has_its_own_time():
    host = Host(matches=3, open_matches=2, ignores_ends=False, move=1, bank=0, end=5)
    host.send(0, *(Move(observation_id=id_, error="it ends at once") for id_ in host.asked(0)))
    for _ in range(2):
        host.send_bytes(0, BotMessage(ends_done=1).SerializeToString(), after=4.5)
    host.answer(0, after=0.5)
    third = host.play_out()[2]
    assert (third.faults, third.thinking_us[0]) == ((), 500_000)


def test_the_time_for_an_end_serves_one_answer_only():
    host = Host(matches=2, ignores_ends=False, move=1, bank=0)
    host.send(0, Move(observation_id=1, error="the first match ends at once"))
    host.answer(0)
    while not host.asked(0):
        host.answer(1)
    host.send_bytes(0, BotMessage(ends_done=1).SerializeToString(), after=0.75)
    host.answer(0, after=0.5)
    assert kinds(host.play_out()) == ["error", "timeout"]


@pytest.mark.parametrize(
    ("sent", "kept", "reason"),
    [
        ({"depth": 7, "zero": 0}, {"depth": 7, "zero": 0}, None),
        ({"a": math.nan, "b": -math.inf, "c": 1}, {"c": 1}, "'a' was nan"),
        ({"": 1, "n" * 65: 2}, {}, "name had 0 characters"),
        ({f"m{n:02}": n for n in range(40)}, {f"m{n:02}": n for n in range(32)}, "had 40 metrics"),
    ],
)
def test_metrics_are_stored_with_the_move_and_bad_ones_are_no_fault(sent, kept, reason):
    host = Host()
    host.send(0, Move(observation_id=1, index=0, metrics=sent))
    assert kinds(host.play_out()) == []
    record = MatchRecord.FromString(unpack(host.referee.played[0].record))
    assert [(each.move_number, dict(each.values)) for each in record.metrics] == [(1, kept)] * bool(kept)
    assert reason in host.referee.dropped_metrics[0] if reason else not host.referee.dropped_metrics


def test_a_late_batch_is_played_again_one_at_a_time_and_blames_nobody():
    host = Host(matches=6, open_matches=6)
    host.answer(0)
    host.referee.check_clocks(1.01)
    results = host.play_out()
    assert outcomes(results) == outcomes(Host(matches=6).play_out())
    assert [incident.kind for incident in host.referee.incidents] == ["timeout"]
    assert max(len(message.observations) for message in host.lines[-1].received) == 1
    assert sum(end.abandoned for message in host.lines[0].received for end in message.ends) == 6


def test_a_stop_abandons_the_open_matches_and_blames_nobody():
    host = Host(matches=6, open_matches=3)
    host.referee.stop()
    assert not host.referee.finished
    assert (host.play_out(), host.referee.incidents) == ([], [])
    assert [end.abandoned for end in host.lines[0].received[-1].ends] == [True] * 3
    assert not host.referee.sessions[0].spent


def test_a_death_out_of_turn_is_charged_at_the_next_turn():
    host = Host()
    host.answer(0)
    host.referee.lose(0, Failure("crash", "gone"))
    assert host.referee.played == []
    (result,) = host.play_out()
    assert (result.moves[0], result.ranks, kinds([result])) == (1, (2, 1), ["crash"])


def test_an_answer_to_an_ended_match_is_ignored():
    host = Host(matches=2)
    host.send(0, Move(observation_id=1, index=999))
    host.send(0, Move(observation_id=1, index=0))
    assert kinds(host.play_out()) == ["illegal_move"]


def test_quick_bots_open_more_matches_and_slow_ones_stay_at_one():
    def largest_batch(seconds_each):
        host = Host(matches=30)
        host.play_out(seconds_each)
        return max(len(message.observations) for message in host.lines[0].received)

    assert largest_batch(1e-5) >= 8
    assert largest_batch(0.1) == 1


def test_messages_stay_under_a_megabyte():
    host = Host(matches=2500, open_matches=2500, events=True)
    assert 1 < len(host.asked(0)) < 2500
    host.send(0, *(Move(observation_id=id_, error="e" * 900) for id_ in host.asked(0)[:1000]))
    host.answer(0)
    assert 0 < host.lines[0].largest < 1_000_000


def test_of_several_faulting_seats_the_earliest_ranks_last():
    faults = [
        Fault(4, "withdrawn", ""),
        Fault(5, "withdrawn", ""),
        Fault(0, "crash", ""),
        Fault(2, "error", ""),
    ]
    assert final_ranks([1, 3, 2, 3, 5, 6], faults) == (4, 1, 3, 1, 5, 5)


moves = st.builds(
    lambda id_, choice, note: Move(observation_id=id_, note=note, **choice),
    st.integers(0, 8),
    st.sampled_from([{}, {"index": 0}, {"index": 1}, {"index": 2**32 - 1}, {"error": ""}, {"error": "\x00"}]),
    st.sampled_from(["", "fine", "é" * 600]),
)
messages = st.builds(
    BotMessage, hello=st.sampled_from([None, None, None, Hello()]), moves=st.lists(moves, max_size=4)
)
sendings = st.tuples(
    st.integers(0, 1),
    st.binary(max_size=12) | messages.map(BotMessage.SerializeToString),
    st.sampled_from([0, 0, 0, 1.5, 9]),
)


@settings(max_examples=150)
@given(st.lists(sendings, max_size=8), st.sampled_from([1, 3]))
def test_whatever_bots_send_each_match_gets_one_result_that_replays(sent, open_matches):
    host = Host(matches=3, open_matches=open_matches)
    for bot, data, after in sent:
        host.send_bytes(bot, data, after)
    while not host.referee.finished:
        for bot in (0, 1):
            host.send(bot, *(Move(observation_id=id_, error="enough") for id_ in host.asked(bot)))
    assert sorted(played.result.id for played in host.referee.played) == [1, 2, 3]
    for result, record in host.referee.played:
        steps = list(Replay(MatchRecord.FromString(unpack(record))))
        assert steps[-1].move_number == sum(result.moves)
        assert result.ranks[result.faults[0].seat] == 2
