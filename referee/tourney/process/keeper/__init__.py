"""Holds the keeper, a small process that runs one command and watches all that it starts.

It saves the output, holds the whole tree of processes to its limits, and kills the tree when the
command ends or when the pipe from its owner (a worker or the runner) closes, however the owner dies.

Every bot waits for a keeper to start. So this package is run as the top-level package `keeper`, and
imports only itself and the quick parts of the standard library.
"""
