"""Writes and builds each starter once for all tests."""

import json
import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support import TOURNEY, tourney
from tourney.intake.loading import load
from tourney.process.build import build
from tourney.tools.scaffold import STARTERS, starter_for

LANGUAGES = [starter.name for starter in STARTERS if starter.protocol == "grpc"]
# It covers waiting for another test's build, too.
BUILD_TIMEOUT = pytest.mark.timeout(3600)


def language_cases():
    return [
        pytest.param(name, marks=[BUILD_TIMEOUT] if name == "python" else [BUILD_TIMEOUT, pytest.mark.slow])
        for name in LANGUAGES
    ]


@dataclass(frozen=True)
class Built:
    language: str
    folder: Path

    @property
    def bot(self):
        return load({"games": "pickomino", "bots": [str(self.folder), "random"]}).bots[0]

    def entry(self, name="mine", **keys):
        """Its entry in a config, without the build that is done already."""
        return {"name": name, "dir": str(self.folder), "build": [], **keys}


class Workshop:
    """Laid out like the repository, so that the example tournament finds the starters in it."""

    def __init__(self, root):
        self.root = root

    def built(self, language):
        if missing := starter_for(language).missing_programs():
            pytest.skip(f"the {language} starter needs {', '.join(missing)}")
        starter = Built(language, self.root / "bots" / "starters" / language)
        if not starter.folder.exists():
            tourney("new", starter.folder, "--lang", language)
        done = self.root / f"{language}.built"
        if not done.exists():
            build(starter.bot, sandbox=False, network=True)
            done.touch()
        return starter


def write_config(folder, **keys):
    config = {
        "seed": 2**64,
        "workers": 1,
        "luck": False,
        "limits": {"move": "60s", "startup": "120s"},
        **keys,
    }
    path = folder / "config.yaml"
    path.write_text(json.dumps(config))
    return path


def play(config, folder, **options):
    """Run a config, and return its summary."""
    done = tourney("run", config, "--out", folder / "run", "--format", "json", cwd=folder, **options)
    return json.loads(done.stdout)


def rows(summary, bot=None):
    return [row for table in summary["tables"] for row in table["rows"] if bot in (None, row["bot"])]


@contextmanager
def inviting(*arguments, cwd):
    """Start a run that waits for a bot, and yield it with the address and token that it prints."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*TOURNEY, *arguments], cwd=cwd, **pipes) as runner:
        try:
            said, env = "", {}
            while len(env) < 2:
                line = runner.stderr.readline()
                assert line, said
                said += line
                env = dict(re.findall(r"(TOURNEY_(?:ADDRESS|TOKEN))=(\S+)", said))
            yield runner, env
        finally:
            runner.terminate()
