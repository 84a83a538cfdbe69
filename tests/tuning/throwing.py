"""What the tests of tunings share."""

import json
import shlex
import shutil
from pathlib import Path

from tests.support import tourney

HERE = Path(__file__).parent
DARTS = HERE / "darts.py"
KEPT = HERE / "kept" / "format-1"


def thrower(folder, aim=20, tune=None, **env):
    """Write the bot into a folder called `thrower`."""
    (folder / "thrower").mkdir()
    shutil.copy(HERE / "thrower.py", folder / "thrower")
    keys = {"script": "thrower.py", "params": {"aim": aim}, "tune": tune, "env": env}
    (folder / "thrower" / "bot.yaml").write_text(json.dumps(keys))
    return folder / "thrower"


def arguments(*more, matches=400, aim="0.0..100.0"):
    return ["tune", "thrower", "--game", DARTS, f"--param=aim={aim}", "--matches", matches, "--seed=1", *more]


def tuned(*more, **keys):
    done = tourney(*arguments("--format=json", *more, **keys))
    return json.loads(done.stdout), done.stderr


def search_of(folder):
    """The stored generations, without their times."""
    lines = (folder / "generations.jsonl").read_text().splitlines()
    return [json.loads(line) | {"seconds": None} for line in lines]


def run_printed_commands(output, *names):
    commands = [shlex.split(line)[1:] for line in output.splitlines() if line.startswith("  tourney ")]
    return [tourney(*words).stdout for words in commands if words[0] in names]
