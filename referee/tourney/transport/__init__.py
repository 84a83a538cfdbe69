"""Private. The gRPC service: tokens and streams. It carries encoded messages, and knows no game."""

import os

# Read when grpc is first imported.
os.environ.setdefault("GRPC_VERBOSITY", "ERROR")

from tourney.transport.grpc_server import Server
from tourney.transport.stream import Stream

__all__ = ["Server", "Stream"]
