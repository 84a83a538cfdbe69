"""A real Dask scheduler with TLS on loopback, and workers that each have a folder of their own."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.runner.playing import wait_until

_CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 30"
    " -subj /CN=cluster -keyout {0}.key -out {0}.pem"
)
_LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


class Cluster:
    def __init__(self, home, stack):
        self.home, self._stack, self.workers = home, stack, []
        for name in ("member", "stranger"):
            subprocess.run(_CERTIFICATE.format(name).split(), cwd=home, check=True, capture_output=True)
        card = home / "scheduler.json"
        self.scheduler = self._start("scheduler", home, "--port", 0, "--scheduler-file", card)
        self.address = json.loads(wait_until(lambda: card.exists() and card.read_text()))["address"]

    def options(self, identity="member"):
        files = {"ca": "member.pem", "cert": f"{identity}.pem", "key": f"{identity}.key"}
        return [f"--cluster={self.address}", *(f"--cluster-{k}={self.home / v}" for k, v in files.items())]

    def add_worker(self):
        folder = self.home / f"worker-{len(self.workers)}"
        folder.mkdir()
        words = self.address, "--no-nanny", "--nthreads", 1, "--local-directory", folder
        self.workers.append(self._start("worker", folder, *words))
        return lambda: "Registered to" in (folder / "log").read_text()

    def _start(self, role, folder, *words):
        pem, key = self.home / "member.pem", self.home / "member.key"
        tls = ["--tls-ca-file", pem, "--tls-cert", pem, "--tls-key", key]
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *_LOOPBACK, *tls, *words]
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(list(map(str, command)), cwd=folder, stderr=log)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    pytest.importorskip("distributed")
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    with ExitStack() as stack:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), stack)
        for joined in [cluster.add_worker(), cluster.add_worker()]:
            wait_until(joined)
        yield cluster
