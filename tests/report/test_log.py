import re

import pytest

from tests.store.making import cli, config_of, play, prose, store
from tourney import open_run
from tourney.engine.review import match_luck
from tourney.model import Fixture


def log(*arguments):
    return cli("log", *arguments).stdout


@pytest.mark.parametrize("match", [1, 3, 7])
def test_every_move_is_told_within_eighty_columns(run, match):
    text, record = log(run, match), open_run(run).record(match)
    numbers = re.findall(r"^(   \d|  \d\d| \d{3})  (?:ann|bob|cy) ", text, re.MULTILINE)
    assert list(map(int, numbers)) == list(range(1, len(record.thinking_us) + 1))
    assert max(map(len, text.splitlines())) <= 80
    assert f"{record.bots[list(record.ranks).index(1)]} wins after {len(numbers)} moves." in text
    assert "   ?  This costs" in text
    for name, score, luck in zip(record.bots, record.scores, match_luck(record), strict=True):
        assert f"{name} {score} {luck:+z.0%}" in prose(text)


def test_a_hand_is_dealt_in_one_sentence(run):
    assert re.search(r"ann draws (\w+ \d+, ){6}\w+ \d+ and \w+ \d+\.", prose(log(run, 1)))
    assert "bob draws a card (8 times)." in log(run, 1, "--seat", 0)


@pytest.mark.parametrize("match", [1, 3])
def test_luck_is_told_of_the_one_who_drew_or_rolled(run, match):
    told = re.findall(r"(\w+) (?:draws|rolls) [^.]+\. \[\w+ luck for (\w+)", prose(log(run, match)))
    assert told
    assert all(subject == lucky for subject, lucky in told)


def test_a_forfeit_shows_the_fault_and_its_detail(run):
    text = log(run, 2)
    assert "!  bob crashes (fault: crash).\n      | exit code 3\n      | bob's secret output\n" in text
    assert "ann wins by forfeit after 4 moves." in text


def test_a_stand_in_is_named_and_never_blamed(run):
    text = prose(log(run, 7))
    assert "A stand-in plays its seat at random from here. | sent index 99 2 bob" in text
    assert "[Stand-in]" in text
    assert {int(number) for number in re.findall(r"Move (\d+) cost bob", text)} <= {1}


def test_a_seat_sees_only_what_it_could_know(run):
    whole, seen = prose(log(run, 1)), prose(log(run, 1, "--seat", 0))
    assert re.search(r"bob draws \w+ \d", whole)
    assert 'Note: "bob\'s plan"' in whole
    assert 'Note: "ann\'s plan"' in seen
    assert re.findall(r"ann draws \w+ \d+", seen) == re.findall(r"ann draws \w+ \d+", whole)
    assert not re.search(r"bob draws \w+ \d|bob's plan|Hand of bob|%", seen)
    assert "secret" in log(run, 2, "--seat", 0)
    assert "secret" not in log(run, 2, "--seat", 1)


def test_where_nothing_is_hidden_a_seat_gets_the_review(run):
    assert "Better:" in log(run, 3, "--seat", 1)


def test_notes_and_details_stay_text(here):
    config = config_of(("[red]a", "b\x1b[0m"))
    faults, notes = {2: ("crash", "out\x1b[2J\rput")}, {1: "one\ntwo\x9b"}
    text = log(store(here / "run", config, [play(config, Fixture(1, 0, 0, (0, 1)), faults, notes)]), 1)
    for escaped in ("[red]a", "b\\x1b[0m", "out\\x1b[2J\\rput", "one\\ntwo\\x9b"):
        assert escaped in text


def test_a_wrong_match_or_seat_gets_the_right_ones(run):
    for match in (0, 8, 10**30):
        assert "It holds 7 matches, with ids from 1 to 7" in cli("log", run, match, code=2).stderr
    assert "Its seats are 0 (ann) and 1 (bob)" in cli("log", run, 1, "--seat", 2, code=2).stderr
