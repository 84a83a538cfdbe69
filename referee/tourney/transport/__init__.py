"""Private. Carries messages to and from bots, by gRPC or as lines on stdin and stdout. It knows no game."""

import os

# Read when grpc is first imported.
os.environ.setdefault("GRPC_VERBOSITY", "ERROR")

from tourney.transport.grpc_server import Server
from tourney.transport.stdio_stream import StdioStream
from tourney.transport.stream import Stream

__all__ = ["Server", "StdioStream", "Stream"]
