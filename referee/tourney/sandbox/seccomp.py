"""Builds a seccomp filter for the few system calls that would get round the sandbox's limits."""

import errno
import os
import struct

# Each machine's AUDIT_ARCH value, and which of the two numbers below is its own.
_MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}

_ALWAYS_BLOCKED = {
    # The kernel's keyrings are shared with the runner's user.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # It would make calls that this filter does not see.
    "io_uring_setup": (425, 425),
}
_BLOCKED_IN_PLAY = {
    # These hold memory that belongs to no process.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    # A timer can send SIGCONT, and so end a pause.
    "timer_create": (222, 107),
}

_LOAD, _JUMP_IF_EQUAL, _JUMP_IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE = 0, 4
_X32_CALLS = 0x40000000
_ALLOW, _NOT_IMPLEMENTED = 0x7FFF0000, 0x00050000 | errno.ENOSYS


def seccomp_filter(*, building: bool) -> bytes | None:
    """Return a BPF program that fails those calls as an old kernel would, or None on an unknown machine."""
    if os.uname().machine not in _MACHINES:
        return None
    architecture, column = _MACHINES[os.uname().machine]
    calls = _ALWAYS_BLOCKED if building else _ALWAYS_BLOCKED | _BLOCKED_IN_PLAY
    refuse = (_RETURN, 0, 0, _NOT_IMPLEMENTED)
    # An instruction is (operation, instructions to skip if true, to skip if false, operand).
    program = [(_LOAD, 0, 0, _ARCHITECTURE), (_JUMP_IF_EQUAL, 1, 0, architecture), refuse]
    program += [(_LOAD, 0, 0, _NUMBER), (_JUMP_IF_AT_LEAST, 0, 1, _X32_CALLS), refuse]
    for numbers in calls.values():
        program += [(_JUMP_IF_EQUAL, 0, 1, numbers[column]), refuse]
    program.append((_RETURN, 0, 0, _ALLOW))
    return b"".join(struct.pack("HBBI", *instruction) for instruction in program)
