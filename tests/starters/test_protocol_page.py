"""docs/protocol.md shows what really happens."""

import re
import shutil
from pathlib import Path

import pytest
from google.protobuf import text_format

from tests.starters.workshop import play, rows, write_config
from tests.support import ROOT
from tourney.v1.session_pb2 import BotMessage, Hello, RefereeMessage


def listings(language):
    page = (ROOT / "docs" / "protocol.md").read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def parts(texts):
    """The hellos, ends, starts, observations and moves, however they were put into messages."""
    for text in texts:
        from_the_bot = re.search(r"^(hello|moves) ", text, re.MULTILINE)
        message = text_format.Parse(text, BotMessage() if from_the_bot else RefereeMessage())
        for _, value in message.ListFields():
            if isinstance(value, Hello):
                value.ClearField("token")
                yield value
            else:
                yield from value


def test_the_minimal_bot_plays_every_game(here):
    listing = listings("python")[0]
    assert "sdk" not in listing
    (here / "minimal.py").write_text(listing)
    games = ["balloon-cup", "pinata", "pickomino"]
    summary = play(write_config(here, games=games, bots=["minimal.py", "greedy"], matches=2), here)
    assert [(row["matches"], row["faults"]) for row in rows(summary, "minimal")] == [(2, 0)] * 3


@pytest.mark.slow
def test_the_session_is_a_real_one(here):
    shutil.copy(Path(__file__).with_name("recorder.py"), "mine.py")
    (config,) = listings("yaml")
    (here / "config.yaml").write_text(config + "luck: false\n")
    play(here / "config.yaml", here)
    real = list(parts((here / "transcript.txt").read_text().splitlines()))
    *opening, first_end, second_start, last_end = parts(listings("textproto"))
    real[2].pickomino.Clear()  # The page leaves out the first observation's view.
    assert real[: len(opening)] == opening
    place = real.index(first_end)
    assert (real[place - 1].observation_id, real[place + 1], real[-1]) == (89, second_start, last_end)
