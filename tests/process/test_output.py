from pathlib import Path

import pytest

from tests.process.bots import in_a_loop, output_of, python_bot, said, shell_bot, start
from tourney.process.keeper.output import GAP, LOG_LIMIT


@in_a_loop
async def test_a_flood_keeps_its_start_and_its_end(tmp_path):
    source = """
        print("first", end="")
        for _ in range(200):
            sys.stdout.buffer.write(b"\\xff" * 1_000_000)
        print("last", end="")
    """
    tail = await output_of(python_bot(tmp_path, source), log=tmp_path / "output/bot.log")
    saved = (tmp_path / "output/bot.log").read_bytes()
    assert len(saved) <= LOG_LIMIT
    assert saved.startswith(b"first\xff") and saved.endswith(b"\xfflast") and saved.count(GAP) == 1
    assert tail.endswith("\ufffdlast") and len(tail) <= 4000


@in_a_loop
async def test_the_limit_holds_over_restarts(tmp_path):
    for life in range(5):
        bot = shell_bot(tmp_path, f"echo start {life}; head -c 400000 /dev/zero; echo end {life}")
        await output_of(bot, log=tmp_path / "log")
    saved = (tmp_path / "log").read_bytes()
    assert len(saved) <= LOG_LIMIT
    assert saved.startswith(b"start 0") and saved.endswith(b"end 4\n") and saved.count(GAP) == 1


@in_a_loop
async def test_the_last_words_of_a_killed_bot_are_saved(tmp_path, system):
    process = await start(
        python_bot(tmp_path, "print('añ 猫', end=''); time.sleep(120)"), log=tmp_path / "log"
    )
    await said(process, "añ 猫")
    await process.stop(0)
    assert (tmp_path / "log").read_text(encoding="utf-8") == "añ 猫"


@pytest.mark.parametrize("log", ["/dev/full", "/dev/null/no-folder/log"])
@in_a_loop
async def test_a_log_that_cannot_be_written_costs_the_bot_nothing(tmp_path, log):
    if log == "/dev/full" and not Path(log).exists():
        pytest.skip("needs /dev/full")
    bot = shell_bot(tmp_path, "head -c 5000000 /dev/zero; echo; echo done")
    assert (await output_of(bot, log=Path(log))).endswith("done")


@in_a_loop
async def test_terminal_escapes_stay_text(tmp_path, capsys):
    tail = await output_of(shell_bot(tmp_path, r"printf 'a\033[2Jb\n'"), echo=True)
    assert tail == r"a\x1b[2Jb"
    assert capsys.readouterr().err == tail + "\n"
