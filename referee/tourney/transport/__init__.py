"""Carries messages to and from bots: by gRPC, on a Unix socket, or as lines on stdin and stdout."""

import os

# Read when grpc is first imported.
os.environ.setdefault("GRPC_VERBOSITY", "ERROR")

from tourney.transport.grpc_server import GrpcServer
from tourney.transport.socket_stream import SocketServer
from tourney.transport.stdio_stream import StdioStream
from tourney.transport.stream import Stream
from tourney.transport.tokens import Tokens

__all__ = ["GrpcServer", "SocketServer", "StdioStream", "Stream", "Tokens"]
