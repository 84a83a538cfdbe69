"""Turns a bot into a keeper's job: the program, its folder and its environment."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from tourney._errors import BotFailure
from tourney._text import did_you_mean
from tourney.config.model import INSTALL, Bot
from tourney.process.keeper.messages import Job
from tourney.sandbox.settings import Sandbox

_RUN_SCRIPT = Path(__file__).parent / "bootstrap" / "_run_script.py"
_LOOPBACK = "127.0.0.1,localhost,::1"
_LONGEST_WORD = 120_000
"""The most bytes in one argument or variable. Linux passes none of more than 128 KiB."""
_MOST_WORDS = 2000
_MOST_BYTES = 1_000_000
_BUILD_MEMORY = 4_000_000_000
_BUILD_PROCESSES = 1024

_PYTHON_SETTINGS = {"PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"}
_PLAY_SETTINGS = {"OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0", "GRPC_VERBOSITY": "ERROR"}


def play_job(bot: Bot, connection: Mapping[str, str], sandbox: Sandbox | None) -> Job:
    env = _environment(bot, sandbox, _PLAY_SETTINGS)
    exempt = env.get("no_proxy") or env.get("NO_PROXY")
    env["no_proxy"] = env["NO_PROXY"] = "*" if exempt == "*" else ",".join(filter(None, [exempt, _LOOPBACK]))
    if "no_grpc_proxy" in env:  # gRPC then reads no other.
        env["no_grpc_proxy"] += f",{_LOOPBACK}"
    if bot.protocol == "grpc":  # A stdio bot gets its params in each line, where they can change.
        env["TOURNEY_PARAMS"] = json.dumps(dict(bot.params))
    job = _job(bot, _command(bot), {**env, **connection})
    job.memory = bot.limits.memory
    if sandbox:
        confine(job, bot, sandbox, bot.limits.processes, building=False)
    return job


def build_job(bot: Bot, step: Sequence[str], sandbox: Sandbox | None) -> Job:
    if tuple(step) == INSTALL:
        # With -E, its PYTHONPATH is not yet in force.
        step = [sys.executable, "-E", "-P", str(_RUN_SCRIPT.with_name("_install.py")), INSTALL[-1]]
    if not sandbox:
        return _job(bot, step, _environment(bot, None, {}))
    from tourney.sandbox.downloads import cache_variables

    job = _job(bot, step, _environment(bot, sandbox, cache_variables(bot.dir)))
    # A compiler needs more than the bot that it makes.
    job.memory = max(bot.limits.memory, _BUILD_MEMORY)
    confine(job, bot, sandbox, max(bot.limits.processes, _BUILD_PROCESSES), building=True)
    return job


def confine(job: Job, bot: Bot, sandbox: Sandbox, processes: int, *, building: bool) -> None:
    """Change the job into one that runs the same command in the sandbox, with at most so many processes."""
    from tourney.sandbox.bubblewrap import kernel_counts_processes, wrap

    wrapped = wrap(bot, sandbox, job.argv, cwd=job.cwd, env=job.env, processes=processes, building=building)
    job.argv, job.sandbox_files, job.sandbox_status = wrapped
    job.cwd, job.env, job.processes = "/", {}, processes
    job.kernel_counts_processes = kernel_counts_processes()


def _environment(bot: Bot, sandbox: Sandbox | None, settings: Mapping[str, str]) -> dict[str, str]:
    if sandbox:
        from tourney.sandbox.bubblewrap import inner_environment

        env = inner_environment(sandbox)
    else:
        # The runner's PYTHONPATH is for its own Python, and could bring its packages to another.
        unwanted = ("PYTHONPATH", "PYTHONHOME") if bot.python else ()
        env = {name: value for name, value in os.environ.items() if name and name not in unwanted}
        # These would be meant for another referee, as TOURNEY_TLS is in the shell of a remote bot's owner.
        env = {name: value for name, value in env.items() if not name.upper().startswith("TOURNEY_")}
    own = {name.upper() if os.name == "nt" else name: value for name, value in bot.env.items()}
    return {**env, **_PYTHON_SETTINGS, **settings, **own}


def _command(bot: Bot) -> Sequence[str]:
    if bot.house:
        return [sys.executable, "-P", "-m", "tourney_bots", bot.house]
    if bot.script:
        if not os.path.isfile(bot.script):
            raise BotFailure(bot.name, f"its script {bot.script} does not exist.")
        return [bot.python or sys.executable, str(_RUN_SCRIPT), bot.script]
    return bot.command


def _job(bot: Bot, words: Sequence[str], env: dict[str, str]) -> Job:
    folder = bot.dir or sys.prefix
    _check_passable(bot, words, env)
    if not os.path.isdir(folder):
        raise BotFailure(bot.name, f"its folder {folder} does not exist.")
    if not os.access(folder, os.X_OK):
        raise BotFailure(bot.name, f"its folder {folder} cannot be entered. Fix that with `chmod +rx`.")
    env["PWD"] = folder
    return Job(argv=[_program(bot, words[0], folder, env), *words[1:]], cwd=folder, env=env)


def _check_passable(bot: Bot, words: Sequence[str], env: Mapping[str, str]) -> None:
    """Refuse what no system can pass to a program, so that it never looks like the machine's failure."""
    if not words:
        raise BotFailure(bot.name, "it has no command to run.")
    for name in env:
        if not name or "=" in name[1:] or (name[0] == "=" and os.name != "nt"):
            raise BotFailure(bot.name, f"{name!r} cannot be the name of a variable in `env`.")
    try:
        texts = [os.fsencode(text) for text in (*words, *(f"{name}={value}" for name, value in env.items()))]
    except UnicodeError as error:
        raise BotFailure(
            bot.name, f"its command or `env` holds text that cannot be passed: {error}."
        ) from None
    if any(b"\0" in text for text in texts):
        raise BotFailure(bot.name, "its command or `env` holds a NUL character. Take it out.")
    sizes = [len(text) for text in texts]
    if max(sizes) > _LONGEST_WORD or sum(sizes) > _MOST_BYTES or len(sizes) > _MOST_WORDS:
        raise BotFailure(bot.name, "its command, `params` or `env` is too long. Put large data in a file.")


def _program(bot: Bot, word: str, folder: str, env: Mapping[str, str]) -> str:
    """Find a path from the bot's folder, or a bare name on its PATH and then in its folder."""
    local = os.path.join(folder, word)
    is_path = bool(os.path.dirname(word))
    places = [*(os.path.join(folder, entry) for entry in os.get_exec_path(env)), folder]
    extensions = env.get("PATHEXT", ".EXE").split(";") if os.name == "nt" else []
    for candidate in [local] if is_path else [os.path.join(place, word) for place in places]:
        for program in (*(candidate + extension for extension in extensions), candidate):
            if os.path.isfile(program) and os.access(program, os.X_OK):
                return _runnable(bot, program)
    if os.path.isfile(local):
        fix = "Make it executable with `chmod +x`, or put its interpreter before it."
        raise BotFailure(bot.name, f"{local} is not executable. {fix}")
    if os.path.isdir(local):
        raise BotFailure(bot.name, f"{local} is a folder, not a program.")
    if is_path:
        fix = "Check the path" + (", and that `build` makes it." if bot.build else ", or add a `build` step.")
        raise BotFailure(bot.name, f"{os.path.normpath(local)} does not exist. {fix}")
    names = {entry.name for place in places if os.access(place, os.R_OK) for entry in Path(place).glob("*")}
    fix = f"Install it, or check the spelling.{did_you_mean(word, sorted(names), likeness=0.8)}"
    raise BotFailure(bot.name, f"the program {word!r} is neither on the PATH nor in {folder}. {fix}")


def _runnable(bot: Bot, program: str) -> str:
    """Check that a program can be run.

    A script with CRLF is refused, since the system would say only that there is no such file.
    """
    with suppress(OSError), open(program, "rb") as file:
        if (line := file.readline(256)).startswith(b"#!") and line.endswith(b"\r\n") and os.name != "nt":
            raise BotFailure(bot.name, f"{program} has Windows line endings. Save it with LF alone.")
    return program
