"""Opens the gateway's port inside a sandbox, hands it out, and becomes the build step.

Usage: python _open_port.py PORT SOCKET COMMAND...
"""

import os
import signal
import socket
import sys

if __name__ == "__main__" and sys.platform == "linux":
    port, handover, *command = sys.argv[1:]
    with socket.create_server(("127.0.0.1", int(port))) as listener, socket.socket(socket.AF_UNIX) as outside:
        outside.connect(handover)
        socket.send_fds(outside, [b"."], [listener.fileno()])
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(command[0], command)
