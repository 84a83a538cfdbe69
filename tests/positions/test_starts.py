"""Matches that begin from positions and from random openings."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import pytest

import tourney as api
from tests.game.writing import CONNECT_FOUR, HIGH_CARD, nim, randoms, rows
from tests.support import ROOT, tourney
from tourney._errors import InputError
from tourney.config import game_entry
from tourney.config.model import Bot, Config
from tourney.engine.base import OVER
from tourney.engine.replay import Replay
from tourney.engine.review import mistakes
from tourney.intake.arguments import load_for_duel
from tourney.intake.loading import load
from tourney.intake.position_file import read_position
from tourney.intake.positions import starter_of
from tourney.model import Start, pack, unpack
from tourney.referee.encoding import GameCodec
from tourney.referee.match import RefereedMatch
from tourney.reviews.cache import review
from tourney.schedule import plan
from tourney.store import RunReader, RunWriter
from tourney.tools.verify import problems
from tourney.tuning.folder import read as read_tuning
from tourney.v1.record_pb2 import MatchRecord

KEPT = ROOT / "tests" / "positions" / "kept"
BALLOON_CUP, PICKOMINO = KEPT / "balloon-cup-1.json", KEPT / "pickomino-1.json"
_SECRET_MOVES = """
    def view(self, seat):
        return {"is_low": self.heap < 3}
"""


def config_of(game, start=None, bots=2, **keys):
    return {"games": [{"game": str(game), "start": start}], "bots": randoms(bots), "workers": 1} | keys


def start_of(game, start=None, **keys):
    return load(config_of(game, start, **keys)).games[0].start


def first_matches(config):
    """Return the matches of the config's schedule as they begin, in id order."""
    round_, codec = plan(config).round(0, []), GameCodec(config.games[0])
    fixtures = sorted(fixture for table in round_.tables(range(round_.steps)) for fixture in table)
    return [RefereedMatch(config, codec, fixture, 0) for fixture in fixtures]


def untrusted(entry, matches=20, bots=2):
    seated = tuple(Bot(f"bot-{number}", house="random", games=(entry.name,)) for number in range(bots))
    return Config("contest", (entry,), seated, seed=2**70, matches=matches, contest=True)


@pytest.fixture(scope="module")
def from_a_position(tmp_path_factory):
    folder = tmp_path_factory.mktemp("start")
    shutil.copy(BALLOON_CUP, folder / "one.json")
    config = config_of("balloon-cup", str(folder / "*.json"), matches=2, luck=True, seed=3)
    path = api.run(config, out=folder / "run", progress=False).path
    (folder / "one.json").unlink()
    return path


def test_only_a_game_without_chance_has_openings_by_default(tmp_path):
    assert start_of(CONNECT_FOUR) == Start(random_moves=4)  # 7 ** 4 is the first count in the thousands.
    assert start_of(nim(tmp_path)) == Start(random_moves=1)  # A match has about six moves.
    assert start_of(CONNECT_FOUR, "initial") == Start()
    assert [start_of(game, bots=3) for game in ("pickomino", "balloon-cup", HIGH_CARD)] == [None] * 3


def test_an_opening_that_ends_the_match_is_drawn_again(tmp_path):
    starter = starter_of(game_entry(str(nim(tmp_path))))
    openings = [starter.steps(Start(6), 1, number) for number in range(50)]
    assert all(len(steps) == 6 and starter.after(steps).to_move != OVER for steps in openings)
    assert len(set(map(tuple, openings))) > 10


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ({"random_moves": 9}, "end within 9 moves"),
        ({"random_moves": -1}, "random_moves"),
        ({"moves": 2}, "Expected {random_moves: N}"),
        ("random_moves=4", "write {random_moves: 4}"),
        (4, "write {random_moves: 4}"),
        ([], "list is empty"),
        ("nothing.json", "no position file"),
        ("nothing/*.json", "No position file matches"),
        (str(PICKOMINO), "is a position of pickomino for 2 players, so it cannot start nim"),
    ],
)
def test_a_bad_start_is_refused_with_its_place(tmp_path, start, cause):
    with pytest.raises(InputError) as raised:
        start_of(nim(tmp_path), start)
    assert "games.start" in str(raised.value)
    assert cause in str(raised.value)


def test_untrusted_bots_share_an_opening_but_no_deal():
    matches = first_matches(untrusted(replace(game_entry(str(CONNECT_FOUR)), start=Start(4))))
    openings = [tuple(match.state.events) for match in matches]
    assert openings[::2] == openings[1::2]
    assert len(set(openings)) == 10
    assert len({match.seed(0) for match in matches}) == 20


@pytest.mark.parametrize(("game", "changes"), [("balloon-cup", ""), ("nim", _SECRET_MOVES)])
def test_untrusted_bots_share_no_opening_that_hides_something(tmp_path, game, changes):
    entry = game_entry(str(nim(tmp_path, changes)) if changes else game)
    openings = [match.state.events for match in first_matches(untrusted(replace(entry, start=Start(3))))]
    assert sum(one == other for one, other in zip(openings[::2], openings[1::2], strict=True)) < 5


def test_every_table_of_a_contest_takes_the_positions_in_turn():
    steps = read_position(str(PICKOMINO)).steps
    entry = replace(game_entry("pickomino"), start=Start.from_steps([steps[:1], steps[:3], steps]))
    met = Counter(
        (match.fixture.bots, len(match.state.events)) for match in first_matches(untrusted(entry, 6, 3))
    )
    assert list(met.values()) == [1] * 18


def test_a_position_that_fixes_hidden_things_is_refused_for_untrusted_bots():
    with pytest.raises(InputError, match="fixes things that a seat cannot see"):
        start_of("balloon-cup", str(BALLOON_CUP), contest=True)
    assert start_of("pickomino", str(PICKOMINO), contest=True).positions


def test_a_position_on_the_command_line_brings_its_game():
    (entry,) = load_for_duel(None, ["random", "greedy"], start=str(PICKOMINO)).games
    assert (entry.game, entry.start) == ("pickomino", read_position(str(PICKOMINO)).as_start())
    with pytest.raises(InputError, match="cannot start pickomino for 3 players"):
        load_for_duel(None, ["random"], start=str(PICKOMINO), players=3)


def test_the_steps_of_a_start_are_nobodys_moves_and_nobodys_luck(from_a_position):
    position = read_position(str(BALLOON_CUP))
    with RunReader(from_a_position) as run:
        assert list(problems(run)) == [None, None]
        record, result = run.record(1), run.result(1)
    assert record.start_steps == len(position.steps)
    assert sum(result.moves) == len(record.thinking_us) - record.start_moves
    assert min(mistake.move_number for mistake in mistakes(review(record).decisions)) > record.start_moves > 0
    lucks = list(zip(Replay(record), review(record).lucks, strict=True))
    assert not any(any(luck) for step, luck in lucks if step.in_start)
    assert result.luck[0] == pytest.approx(sum(luck[0] for _, luck in lucks), abs=1e-5)
    assert result.luck[0]
    moves = [move for move in api.open_run(from_a_position).moves() if move["match"] == 1]
    assert [move["move_number"] for move in moves] == [
        *range(record.start_moves + 1, len(record.thinking_us) + 1)
    ]


def test_a_seat_is_told_of_a_start_only_what_it_could_see():
    position = read_position(str(BALLOON_CUP))
    (match, _) = first_matches(untrusted(replace(position.entry, start=position.as_start()), 2))
    game = match.codec.game
    draws = [event for event in game.as_seen(game.events(match.state), 0) if event.HasField("drew_card")]
    assert {(draw.seat, draw.drew_card.HasField("card")) for draw in draws} == {(0, True), (1, False)}


@pytest.mark.parametrize("field", ["start_steps", "start_moves", "start"])
def test_verify_finds_a_start_that_was_altered(from_a_position, tmp_path, field):
    with RunWriter.open(shutil.copytree(from_a_position, tmp_path / "run")) as run:
        record = MatchRecord.FromString(unpack(run.packed_record(1)))
        setattr(record, field, getattr(record, field) + 1)
        run._database.rows("UPDATE records SET record = ? WHERE id = 1", pack(record.SerializeToString()))
        assert "its start" in next(problems(run))


@pytest.mark.slow
def test_a_run_goes_on_and_is_shown_without_its_position_files(from_a_position, here):
    shutil.copytree(from_a_position, "run")
    tourney("resume", "run", "--matches", 4)
    tourney("verify", "run")
    with RunReader("run") as run:
        start_moves, moves = run.record(4).start_moves, sum(sum(each.moves) for each in run.results())
    log = " ".join(tourney("log", "run", 4).stdout.split())
    assert log.count("[Start: no bot chose this]") == start_moves
    assert (
        f"Wrote {moves} moves"
        in tourney("export", "run", "--per", "move", "--format", "npz", "--out", "m.npz").stdout
    )
    assert "Every move was the same" in tourney("rerun", "run", 4).stdout
    tourney("verify", "last")


@pytest.mark.slow
def test_a_league_and_a_tuning_keep_their_starts(here):
    shutil.copy(PICKOMINO, "one.json")
    keys = {"games": [{"game": "pickomino", "start": "one.json"}], "bots": ["greedy", "random"]}
    (here / "config.yaml").write_text(
        json.dumps(keys | {"schedule": "round-robin", "matches": 4, "workers": 1})
    )
    (here / "bot.py").write_text(
        "from tourney.sdk import run\n"
        "run(lambda view, match: match.params['x'] % len(view.legal_moves), accepts_params=True)\n"
    )
    tourney("league", "new", "ladder", "--config", "config.yaml")
    tune = ["--param", "x=0..3", "--matches", 100, "--workers", 1, "--for", "1s", "--out", "tuning"]
    tourney("tune", "bot.py", "--start", "one.json", *tune)
    (here / "one.json").unlink()
    tourney("league", "play", "ladder")
    position = read_position(str(PICKOMINO))
    tourney("verify", "ladder")
    assert {record["start_steps"] for record in rows("export", "ladder")} == {len(position.steps)}
    settings = read_tuning(here / "tuning").settings
    assert {each.games[0].start for each in (settings.table, settings.config)} == {position.as_start()}
    file = here / "ladder" / "league.yaml"
    file.write_text("games: [{game: pickomino, start: initial}]\nschedule: round-robin\n")
    assert "keeps the start" in tourney("league", "play", "ladder", code=2).stderr


@pytest.mark.slow
def test_a_contest_with_openings_verifies_also_when_published(here):
    (here / "config.yaml").write_text(
        json.dumps(config_of(CONNECT_FOUR, contest=True, sandbox=False, matches=6))
    )
    tourney("run", "config.yaml", "--out", "run")
    tourney("publish", "run", "public")
    tourney("verify", "public")
    records = rows("export", "public")
    assert [record["start"] for record in records] == [0, 0, 1, 1, 2, 2]
    assert records[0]["events"][:4] == records[1]["events"][:4]
