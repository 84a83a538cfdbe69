"""Provides what package managers need in a sandboxed build: caches, registries, certificates and the gateway.

The user's settings files also hold passwords and tokens. So none is shown: the settings that say where
to download from are copied out, and the `user:password@` of an address is dropped.
"""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from xml.etree import ElementTree

GATEWAY_PORT = 3128
"""Where a build finds the gateway, on the loopback of its own network."""

_ADDRESS_VARIABLES = """
    PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST UV_DEFAULT_INDEX UV_INDEX_URL UV_NATIVE_TLS
    npm_config_registry NPM_CONFIG_REGISTRY COREPACK_NPM_REGISTRY GOPROXY GOSUMDB GONOSUMDB
    GONOPROXY GOPRIVATE
"""
_CERTIFICATE_VARIABLES = """
    SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE PIP_CERT NODE_EXTRA_CA_CERTS
    GIT_SSL_CAINFO CARGO_HTTP_CAINFO
"""

_NPM_KEYS = r"(@[\w.-]+:)?registry|cafile"
_PIP_KEYS = r"(extra[-_])?index[-_]url|trusted[-_]host|cert"
_GO_KEYS = r"GOPROXY|GOSUMDB|GONOSUMDB|GONOPROXY|GOPRIVATE"
_CARGO_KEYS = {"registry", "replace-with", "index", "protocol", "cainfo"}
_MAVEN_KEYS = {"id", "url", "mirrorOf", "blocked"}
_LOGIN = re.compile(r"(^|(?<=//))[^/\s]*@")


class Endpoint(NamedTuple):
    """The host and port of a server."""

    host: str
    port: int


def endpoint_of(url: str) -> Endpoint:
    """Return the host and port of a web address. Raises ValueError if it has none."""
    parts = urlsplit(url)
    if not parts.hostname:
        raise ValueError(url)
    return Endpoint(parts.hostname, parts.port or (443 if parts.scheme == "https" else 80))


def mirrors() -> set[Endpoint]:
    """Return the registries that the user's settings name. A build may reach these wherever they are."""
    texts = [
        *(os.environ.get(name, "") for name in _ADDRESS_VARIABLES.split()),
        *download_settings().values(),
    ]
    found = set()
    for url in re.findall(r"https?://[^\s\"',|<]+", "\n".join(texts)):
        with suppress(ValueError):
            found.add(endpoint_of(url))
    # Maven blocks a registry by giving it this host, which would lead to the machine itself.
    return {endpoint for endpoint in found if endpoint.host != "0.0.0.0"}


def cache_variables(folder: str) -> dict[str, str]:
    """Return variables that put the caches in the bot's own folder, where they last and are not shared."""
    cache = f"{folder}/.cache"
    places = {"CARGO_HOME": "cargo", "GOMODCACHE": "go-modules", "npm_config_cache": "npm"}
    variables = {name: f"{cache}/{place}" for name, place in places.items()}
    # Without the flag Go makes its cache read-only, and the folder hard to delete.
    return variables | {"XDG_CACHE_HOME": cache, "GOFLAGS": "-modcacherw"}


def download_variables() -> dict[str, str]:
    """Return the user's variables for downloads, and those that send each tool through the gateway."""
    names = (*_ADDRESS_VARIABLES.split(), *_CERTIFICATE_VARIABLES.split())
    variables = {name: _without_login(os.environ[name]) for name in names if name in os.environ}
    for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
        variables[name] = f"http://127.0.0.1:{GATEWAY_PORT}"
    java = (f"-D{each}.proxyHost=127.0.0.1 -D{each}.proxyPort={GATEWAY_PORT}" for each in ("http", "https"))
    return variables | {"JAVA_TOOL_OPTIONS": " ".join(java)}


def download_paths() -> list[Path]:
    """List the certificates that the user's settings name. They are shown as they are."""
    settings = "\n".join(download_settings().values())
    certificates = [os.environ.get(name, "") for name in _CERTIFICATE_VARIABLES.split()]
    certificates += re.findall(r'^"?(?:cafile|cert|cainfo)"? ?= ?"?([^"\n]+)', settings, re.MULTILINE)
    return [Path(path) for path in certificates if os.path.isabs(path) and os.path.exists(path)]


def download_settings() -> dict[str, str]:
    """Return the settings files to write, by their path from the sandbox's home."""
    home = Path.home()
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    cargo = Path(os.environ.get("CARGO_HOME") or home / ".cargo")
    npm = [Path("/etc/npmrc"), home / ".npmrc"]
    pip = [Path("/etc/pip.conf"), home / ".pip/pip.conf", config / "pip/pip.conf"]
    return {
        ".npmrc": _assignments(npm, _NPM_KEYS),
        ".config/pip/pip.conf": "[global]\n" + _assignments(pip, _PIP_KEYS),
        ".config/go/env": _assignments([config / "go/env"], _GO_KEYS),
        # Cargo's home is the bot's to write, so this goes where Cargo also looks: above every folder.
        "/.cargo/config.toml": _cargo(_read(cargo / "config.toml") or _read(cargo / "config")),
        ".m2/settings.xml": maven_settings([home / ".m2/settings.xml", Path("/etc/maven/settings.xml")]),
    }


def maven_settings(files: list[Path]) -> str:
    """Write settings for Maven with the bot's own cache. With `files`, add their mirrors and the gateway."""
    settings = ElementTree.Element("settings")
    ElementTree.SubElement(settings, "localRepository").text = "${env.XDG_CACHE_HOME}/maven"
    section = ElementTree.SubElement(settings, "mirrors")
    for root in (root for file in files for root in _xml(_read(file))):
        for mirror in root.iterfind("{*}mirrors/{*}mirror"):
            copy = ElementTree.SubElement(section, "mirror")
            for field in mirror:
                if (key := field.tag.rpartition("}")[2]) in _MAVEN_KEYS:
                    ElementTree.SubElement(copy, key).text = _without_login(field.text or "")
    if files:
        proxy = ElementTree.SubElement(ElementTree.SubElement(settings, "proxies"), "proxy")
        ElementTree.SubElement(proxy, "host").text = "127.0.0.1"
        ElementTree.SubElement(proxy, "port").text = str(GATEWAY_PORT)
    return ElementTree.tostring(settings, encoding="unicode")


def _assignments(files: Iterable[Path], keys: str) -> str:
    """Copy the lines `key=value` of these keys. A later file overrides an earlier."""
    line = re.compile(rf"^(?P<key>{keys})[ \t]*=[ \t]*(?P<value>\S.*)", re.MULTILINE)
    values = {found["key"]: found["value"].strip() for file in files for found in line.finditer(_read(file))}
    return "".join(f"{key}={_without_login(value)}\n" for key, value in values.items())


def _cargo(text: str) -> str:
    try:
        settings = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return ""
    tables = {name: settings[name] for name in ("source", "registries", "http") if name in settings}
    return "".join(_cargo_lines((), tables))


def _cargo_lines(names: tuple[str, ...], table: Mapping[Any, object]) -> Iterator[str]:
    values = {key: value for key, value in table.items() if key in _CARGO_KEYS and isinstance(value, str)}
    if values:
        yield f"[{'.'.join(map(json.dumps, names))}]\n"
        yield from (f"{key} = {json.dumps(_without_login(value))}\n" for key, value in values.items())
    for name, inner in table.items():
        if isinstance(inner, dict):
            yield from _cargo_lines((*names, name), inner)


def _xml(text: str) -> list[ElementTree.Element]:
    try:
        return [ElementTree.fromstring(text)]
    except ElementTree.ParseError:
        return []


def _without_login(text: str) -> str:
    return _LOGIN.sub("", text)


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
