"""Splits commands into words. No shell runs them, so what only a shell understands is refused."""

import re

from tourney import _values
from tourney._values import BadValue, quoted
from tourney.config.yaml_file import DoubleQuoted

Words = tuple[str, ...]

# shlex cannot serve: it either eats the backslashes of a Windows path or keeps the quotes inside a word.
_PIECE = re.compile(r"""(?P<space>\s+)|'(?P<single>[^']*)'|"(?P<double>[^"]*)"|(?P<bare>[^\s'"]+)""")
_SHELL_SYNTAX = re.compile(r"&&|\|\||[|&<>`]|;$|\$[({]|\$[A-Za-z_]\w*")
_OPERATORS = ("&&", "||", "|", "&", "<", ">", ">>", "2>", "2>&1")
_CONTINUED_LINE = re.compile(r"[ \t]\\\n")
_FIXES = {
    "cd": "Set `dir` instead.",
    "export": "Set variables under `env`.",
    "source": "For a virtualenv, set `python`; for variables, `env`.",
}


def command(value: object) -> Words:
    """Reads a command that is written as a string or as a list of words."""
    if isinstance(value, list):
        words = tuple(map(_as_typed, value))
        for word in words:
            if word in _OPERATORS:
                raise _needs_shell(word)
    else:
        words = _split(_CONTINUED_LINE.sub(" ", _as_typed(value)))
    if not words or not words[0].strip():
        raise BadValue("The command is empty. Name a program.")
    fix = _FIXES["export"] if re.match(r"[A-Za-z_]\w*=", words[0]) else _FIXES.get(words[0])
    if fix:
        raise BadValue(f"No shell runs this command, so it cannot start with {quoted(words[0])}. {fix}")
    return words


def build_steps(value: object) -> tuple[Words, ...]:
    """Reads a build, which has a command on each line or in each item of a list."""
    if not isinstance(value, list):
        lines = _CONTINUED_LINE.sub(" ", _as_typed(value)).split("\n")
        return tuple(command(line) for line in lines if line.strip() and not line.lstrip().startswith("#"))
    if _is_one_command(value):
        return (command(value),)
    steps = []
    for index, step in enumerate(value):
        with _values.inside(index):
            steps.append(command(step))
    return tuple(steps)


def _is_one_command(items: list[object]) -> bool:
    """Tell whether a list is the words of one command, and not several commands.

    So it is for [cargo, build] and [sh, -c, "make all"], but not for [npm ci, npm run build].
    """
    words = [item for item in items if isinstance(item, str)]
    if len(words) < 2 or len(words) < len(items):
        return False
    return any(word.startswith("-") for word in words) or not any(" " in word for word in words)


def _as_typed(value: object) -> str:
    # In "bin\run.exe" nobody means a carriage return, but "make\nmake test" is two lines.
    if isinstance(value, DoubleQuoted) and not re.sub("\r?\n", "", value).isprintable():
        value = value.typed
    return _values.text(value)


def _split(line: str) -> Words:
    words: list[str] = []
    position, in_word = 0, False
    while position < len(line):
        piece = _PIECE.match(line, position)
        if piece is None:
            raise BadValue(f"The quote {line[position]} is never closed. Close it, or give a list of words.")
        if syntax := _SHELL_SYNTAX.search(piece["bare"] or ""):
            raise _needs_shell(syntax[0])
        if not piece["space"]:
            start = words.pop() if in_word else ""
            words.append(start + (piece["bare"] or piece["single"] or piece["double"] or ""))
        position, in_word = piece.end(), not piece["space"]
    return tuple(words)


def _needs_shell(syntax: str) -> BadValue:
    return BadValue(
        f"No shell runs this command, so {quoted(syntax)} would not work. Put each step of a build on its "
        "own line under `build`, or run a shell yourself: [sh, -c, '...']. "
        "If it is only text, quote that word."
    )
