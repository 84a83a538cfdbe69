"""Joins a Dask scheduler, or says why that cannot be done."""

import asyncio
import re
import socket
from contextlib import suppress

from distributed import Client, Security

from tourney._errors import InputError
from tourney.config.reader import is_loopback
from tourney.runner.pools.pool import Cluster

_ADDRESS = re.compile(r"(?:(tcp|tls)://)?(\[[0-9a-fA-F:.]+\]|[\w.-]+):([0-9]{1,5})/?")
_SECONDS_TO_CONNECT = 10


async def connect(cluster: Cluster) -> Client:
    found = _ADDRESS.fullmatch(cluster.address)
    if not found or int(found[3]) > 65535:
        raise InputError(f"--cluster takes HOST:PORT or tls://HOST:PORT, not {cluster.address!r}.")
    has_files = bool(cluster.ca or cluster.certificate or cluster.key)
    scheme, host, port = found[1] or ("tls" if has_files else "tcp"), found[2], int(found[3])
    if scheme != "tls" and not is_loopback(host):
        raise InputError(
            f"a cluster at {host} needs TLS, since others on the network could read or join it. "
            f"Give --cluster tls://{host}:{port} with --cluster-ca, --cluster-cert and --cluster-key."
        )
    security = _security(cluster, scheme) if has_files or scheme == "tls" else None
    address = f"{scheme}://{host}:{port}"
    try:
        # Dask would try a closed port again and again, in silence.
        socket.create_connection((host.strip("[]"), port), _SECONDS_TO_CONNECT).close()
    except (OSError, UnicodeError) as error:
        fix = "Check the address, and that the scheduler runs."
        raise InputError(f"cannot join the cluster at {address}: {error}. {fix}") from None
    client = Client(
        address, security=security, timeout=_SECONDS_TO_CONNECT, asynchronous=True, set_as_default=False
    )
    try:
        await asyncio.wait_for(client, _SECONDS_TO_CONNECT + 1)
    except Exception as error:
        with suppress(Exception):
            await asyncio.wait_for(client.close(), 1)
        client.status = "closed"  # Or it tries again when it is collected, and prints a traceback.
        cause = str(error.__cause__ or error) or "no scheduler answers there"
        fix = (
            "Check that this is the scheduler's port, and that TLS and its files are the same on both sides."
        )
        raise InputError(f"cannot join the cluster at {address}: {cause}. {fix}") from None
    return client


def _security(cluster: Cluster, scheme: str) -> Security:
    """Return the TLS settings. What is not given comes from Dask's configuration."""
    files = {"tls_ca_file": cluster.ca, "tls_client_cert": cluster.certificate, "tls_client_key": cluster.key}
    security = Security(require_encryption=True, **{key: str(file) for key, file in files.items() if file})
    known = security.get_tls_config_for_role("client")
    if not (scheme == "tls" and known["ca_file"] and known["cert"]):
        raise InputError("TLS needs an address that begins with tls://, --cluster-ca and --cluster-cert.")
    try:
        security.get_connection_args("client")
    except OSError as error:
        raise InputError(f"the TLS files must be PEM, and the key the certificate's: {error}.") from None
    return security
