"""Private. Builds, starts, limits and ends bots' processes, and knows which files make a bot."""

from tourney.processes.building import build
from tourney.processes.capacity import allow_many_files, max_live_bots, max_workers, usable_cores
from tourney.processes.endings import BotFailure, Exit
from tourney.processes.fingerprints import FileWatch, fingerprint
from tourney.processes.running import BotProcess, Usage, launch
from tourney.processes.sandbox import Sandbox, require_sandbox
from tourney.processes.sources import bot_files

__all__ = [
    "BotFailure",
    "BotProcess",
    "Exit",
    "FileWatch",
    "Sandbox",
    "Usage",
    "allow_many_files",
    "bot_files",
    "build",
    "fingerprint",
    "launch",
    "max_live_bots",
    "max_workers",
    "require_sandbox",
    "usable_cores",
]
