import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.store.making import bare, cli, config_of, entry, mixed_run, store
from tests.support import ROOT
from tourney._atomic import DRAFT_SUFFIX
from tourney._errors import InputError, TourneyError
from tourney.model import Fault, Incident
from tourney.store import Facts, RunReader, RunWriter, file_name, find_run, output_file, seed_hash

CONFIG = config_of(("ann", "bob", "cy"), [entry(), entry(players=3, name="trio")])


def create(out=None, config=CONFIG, **options):
    return RunWriter.create(out, config, {"ann": "abc"}, 10, **options)


def ids(results):
    return [result.id for result in results]


def python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, **options)


def test_what_is_written_is_read_back(here):
    faults = (Fault(2, "crash", "'; DROP TABLE results; --"), Fault(0, "timeout", "naïve\0"))
    played = [
        bare(1, scores=(-4, 9), thinking_us=(2**40, 0), luck=(0.25, -0.25), ending="stalled"),
        bare(2, (2, 0, 1), (2, 1, 3), deal=5, game=1, faults=faults, ending="forfeit"),
    ]
    with create(facts=Facts(only_deal=0)) as writer:
        assert writer.facts.only_deal == 0
        writer.add(played, [Incident(1, "crash", "output \udcff")])
        writer.set_facts(Facts(only_deal=0, redeal=3))
    with RunReader(writer.path) as reader:
        assert list(reader.results()) == [match.result for match in played]
        assert (reader.config, reader.fingerprints, reader.total) == (CONFIG, {"ann": "abc"}, 10)
        assert (reader.count(), reader.complete, reader.first_fault_id(1)) == (2, False, 2)
        assert reader.facts == Facts(only_deal=0, redeal=3)
        assert reader.incidents() == [Incident(1, "crash", "output \\udcff")]
        assert {(count.bot, count.kind) for count in reader.fault_counts()} == {(1, "crash"), (2, "timeout")}
        assert list(reader.rules_versions) == ["pickomino"]


def test_a_match_is_stored_once(here):
    again = bare(1, ranks=(2, 1), faults=(Fault(0, "crash", ""),))
    with create() as writer:
        writer.add([bare(1), again])
        writer.add([again, bare(2)])
        assert list(writer.results()) == [bare(1).result, bare(2).result]
        assert writer.count() == 2


def test_removing_takes_faults_and_records_too(here):
    with create() as writer:
        writer.add([bare(id_, faults=(Fault(0, "error", ""),)) for id_ in range(1, 7)])
        writer.remove([1, 3])
        writer.remove_from(5)
        writer.remove([])
        writer.remove([1, 99])
        assert (writer.stored_ids(range(1, 100)), writer.count()) == ({2, 4}, 2)
        assert [writer.first_fault_id(first) for first in (1, 3, 5)] == [2, 4, None]
        with pytest.raises(InputError, match=r"no match 3\. It holds 2 matches, with ids from 2 to 4"):
            writer.record(3)


def test_a_failed_write_stores_nothing(here):
    with create() as writer:
        with pytest.raises(IndexError):
            writer.add([bare(1), bare(2, faults=(Fault(9, "crash", "no such seat"),))])
        writer.add([bare(3)])
        assert ids(writer.results()) == [3]


def test_a_reader_sees_updates_and_does_not_hold_up_the_writer(here):
    with create() as writer, RunReader(writer.path) as reader:
        writer.add([bare(id_) for id_ in range(1, 2501)])
        results = reader.results()
        assert next(results).id == 1
        writer.add([bare(2501)])
        writer.update(replace(CONFIG, matches=9), {"ann": "new"}, 2501)
        assert ids(results) == list(range(2, 2502))
        reader.refresh()
        assert (writer.config.matches, reader.fingerprints, reader.complete) == (9, {"ann": "new"}, True)


def test_filters(here):
    with create() as writer:
        writer.add([bare(1, luck=(0.0, 0.0)), bare(2, (1, 2), (1, 1)), bare(3, (0, 1, 2), (1, 3, 2), game=1)])
        writer.add([bare(4, (2, 1), (2, 1), faults=(Fault(0, "crash", ""),))])
        assert ids(writer.results(3)) == [3, 4]
        assert ids(writer.results(bot=2)) == [2, 3, 4]
        assert ids(writer.results(bot=1, lost=True)) == [1, 3]
        assert ids(writer.results(game=1)) == [3]
        assert ids(writer.results(faults=True)) == ids(writer.results(bot=2, faults=True)) == [4]
        assert ids(writer.results(bot=1, faults=True)) == []
        assert ids(writer.results(without_luck=True)) == [2, 3, 4]


def test_columns_hold_the_same_as_results(here):
    random = Random(1)
    played = [bare(id_, deal=random.getrandbits(32), moves=(id_, 0)) for id_ in range(1, 20_100)]
    with create() as writer:
        assert len(writer.columns(0)) == 0
        writer.add([*played, bare(20_100, (2, 1, 0), (1, 1, 3), game=1)])
        writer.set_luck({2: (0.5, -0.5)})
        pairs, trios = writer.columns(0), writer.columns(1)
    assert pairs["deal"].tolist() == [match.result.deal for match in played]
    assert pairs["moves"][:, 0].tolist() == pairs["id"].tolist() == list(range(1, 20_100))
    assert pairs["luck"][1].tolist() == [0.5, -0.5]
    assert np.isnan(np.delete(pairs["luck"], 1, axis=0)).all()
    assert (trios["bots"].tolist(), trios["ranks"].tolist()) == ([[2, 1, 0]], [[1, 1, 3]])


def test_new_runs_are_numbered_and_become_last(here):
    with pytest.raises(InputError, match="no run was started"):
        find_run("last")
    create().close()
    create().close()
    create(remember=False).close()
    assert find_run("last") == Path("runs/test-2")
    shutil.rmtree("runs/test-2")
    with pytest.raises(InputError, match="moved or deleted"):
        find_run("last")
    create(here / "else where" / "ünï?#%41").close()
    with RunReader(find_run("last")) as reader:
        assert reader.path == here / "else where" / "ünï?#%41"


@pytest.mark.parametrize("name", ["../../up", "/", "", "-rf", "a\0b\n", "é" * 500])
def test_any_name_gives_a_folder_under_runs(here, name):
    with create(config=replace(CONFIG, name=name)) as writer:
        assert writer.path.resolve().parent == here / "runs"
        assert output_file(writer.path, name, 0).resolve().parent == writer.path.resolve() / "output"


@given(st.lists(st.text("a./ -\\", max_size=3), min_size=2, max_size=2, unique=True))
def test_different_bots_get_different_files(names):
    assert file_name(names[0]) != file_name(names[1])


def test_nothing_is_overwritten(here):
    store(here / "run", CONFIG, [bare(1)])
    (here / "notes").mkdir()
    (here / "notes" / "todo.txt").touch()
    for out, cause in [
        ("run", "already holds a run"),
        ("notes", "not empty"),
        ("notes/todo.txt", "is a file"),
    ]:
        with pytest.raises(InputError, match=cause):
            create(here / out)
    with pytest.raises(InputError, match="cannot write to"):
        create(here / "notes" / "todo.txt" / "run")
    with RunReader(here / "run") as reader:
        assert reader.count() == 1


def test_a_start_that_was_killed_leaves_no_run_and_no_obstacle(here):
    (here / "run").mkdir()
    (here / "run" / "writer.lock").touch()
    (here / "run" / f".0{DRAFT_SUFFIX}").write_text("half a file")
    with pytest.raises(InputError, match="is not a run"):
        RunReader(here / "run")
    with create(here / "run") as writer:
        assert writer.count() == 0


KILLED_IN_A_TRANSACTION = """
import sys, time
from pathlib import Path
from tourney.store import Facts, RunWriter
writer = RunWriter.open(Path(sys.argv[1]))
print("open", flush=True)
sys.stdin.readline()
with writer._database.transaction() as file:
    file.execute("DELETE FROM results")
    file.execute("INSERT INTO records VALUES (99, zeroblob(5000000))")  # More than is held back in memory.
    print("writing", flush=True)
    time.sleep(100)
"""


def test_one_writer_whose_death_frees_the_run_and_undoes_its_half_write(here):
    run = store(here / "run", CONFIG, [bare(1), bare(2)])
    with python(KILLED_IN_A_TRANSACTION, run, stdin=subprocess.PIPE) as other:
        try:
            assert other.stdout.readline() == "open\n"
            with pytest.raises(TourneyError, match="another process is writing"):
                RunWriter.open(run)
            print(file=other.stdin, flush=True)
            assert other.stdout.readline() == "writing\n"
        finally:
            other.kill()
    assert (run / "run.sqlite-journal").exists()
    with RunReader(run) as reader:
        assert ids(reader.results()) == [1, 2]
    RunWriter.open(run).close()


def test_a_second_writer_in_the_same_process_is_refused(here):
    with create() as writer, pytest.raises(TourneyError, match="another process is writing"):
        RunWriter.open(writer.path)


def test_a_full_disk_is_explained_and_loses_nothing(here):
    with create() as writer:
        writer.add([bare(1)])
        writer._database.rows("PRAGMA max_page_count = 20")
        with pytest.raises(TourneyError, match=r"the disk is full.*tourney resume runs/test-1"):
            writer.add([bare(2), bare(3)._replace(record=bytes(500_000))])
    with RunReader(writer.path) as reader:
        assert ids(reader.results()) == [1]


# Root may write anywhere, so the child gives that up once it has imported all that it needs.
READ_ONLY = """
import os, sys
import filelock
from pathlib import Path
from tourney._atomic import DRAFT_SUFFIX
from tourney._errors import InputError
from tourney.store import Facts, RunReader, RunWriter
os.chdir(sys.argv[1])
RunReader("run").close()
if os.geteuid() == 0:
    os.setuid(65534)
print(RunReader("run").count())
try:
    RunWriter.open(Path("run"))
except InputError as error:
    print(error)
"""


@pytest.mark.skipif(os.name == "nt", reason="needs Unix permissions")
def test_a_read_only_run_is_read_but_not_written():
    with TemporaryDirectory() as folder:  # Unlike pytest's own, another user can reach it.
        run = store(Path(folder, "run"), CONFIG, [bare(1)])
        for path in [*run.iterdir(), run, run.parent]:
            path.chmod(0o555)
        count, refusal = python(READ_ONLY, folder).communicate()[0].splitlines()
        run.parent.chmod(0o700)
    assert count == "1"
    assert "read-only" in refusal


def test_the_file_alone_opens_elsewhere(here):
    store(here / "run", CONFIG, [bare(1)])
    (here / "copy").mkdir()
    shutil.copy(here / "run" / "run.sqlite", here / "copy")
    shutil.rmtree(here / "run")
    with RunWriter.open(here / "copy") as writer:
        assert writer.count() == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("PRAGMA user_version = 99", "from a newer tourney"),
        ("UPDATE facts SET json = CAST(replace(json, 'bob', 'rob') AS BLOB)", "damaged: its config"),
        ("PRAGMA application_id = 0", "not a file that tourney wrote"),
        ("UPDATE facts SET json = '{' WHERE key = 'config'", "damaged: its config"),
        ("DELETE FROM facts WHERE key = 'total'", "damaged: it lacks its total"),
        ("UPDATE results SET packed = x'00'", "damaged"),
        ("DROP TABLE faults", "damaged"),
    ],
)
@pytest.mark.parametrize("command", ["ratings", "matches"])
def test_a_changed_file_is_refused_with_the_cause(here, change, cause, command):
    run = store(here / "run", CONFIG, [bare(1)])
    with closing(sqlite3.connect(run / "run.sqlite", isolation_level=None)) as file:
        file.execute(change)
    assert cause in cli(command, run, code=2).stderr


def test_a_game_from_a_later_version_asks_for_an_upgrade(here):
    with create() as writer:
        writer.update(config_of(entries=[replace(entry(), game="chess")]))
    assert "plays chess, from a newer tourney" in cli("ratings", "last", code=2).stderr


@pytest.mark.parametrize("content", [b"", b"not a database" * 100, None])
def test_a_ruined_file_is_called_damaged(here, content):
    file = mixed_run(here / "run") / "run.sqlite"
    file.write_bytes(file.read_bytes()[:20_000] if content is None else content)
    assert "is damaged" in cli("ratings", "run", code=2).stderr


def test_what_is_no_run_is_told_apart(here):
    (here / "file").touch()
    for path, cause in [
        ("nowhere", "no such folder"),
        (".", "holds no run.sqlite"),
        ("file", "it is a file"),
    ]:
        assert cause in cli("ratings", path, code=2).stderr
    with pytest.raises(InputError, match="is not a run"):
        RunWriter.open(here)
    assert [path.name for path in here.iterdir()] == ["file"]


def test_a_contest_is_private_until_it_is_complete(here):
    with create(config=replace(CONFIG, contest=True)) as writer:
        assert os.name == "nt" or stat.S_IMODE(writer.path.stat().st_mode) == 0o700
        assert writer.public_seed is None
        writer.add([bare(id_) for id_ in range(1, 11)])
        assert writer.public_seed == 7
    assert seed_hash(7) == "7902699be42c8a8e46fbbb4501726517e86b22c56a189f7625a6da49081b2451"
