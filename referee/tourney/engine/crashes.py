"""Finds where a process crashed, in the stack that `faulthandler` wrote for it."""

import re


def place_of_crash(stack: bytes) -> str:
    """Name the two innermost calls. The result is empty if there is no stack."""
    calls = re.findall(r'^  File "(.+)", line (\d+) in (.+)$', stack.decode(errors="replace"), re.MULTILINE)
    return ", called from ".join(f"{file}, line {line}, in {name}" for file, line, name in calls[:2])
