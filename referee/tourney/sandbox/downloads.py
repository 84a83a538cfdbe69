"""What package managers need in a sandboxed build: caches, registries, proxies and certificates.

The user's settings files also hold passwords and tokens. So none is shown: the settings that say where
to download from are copied out, and the `user:password@` of an address is dropped.
"""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

_ADDRESS_VARIABLES = """
    http_proxy https_proxy all_proxy no_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY PIP_INDEX_URL
    PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST UV_DEFAULT_INDEX UV_INDEX_URL UV_NATIVE_TLS npm_config_registry
    NPM_CONFIG_REGISTRY COREPACK_NPM_REGISTRY GOPROXY GOSUMDB GONOSUMDB GONOPROXY GOPRIVATE CARGO_HTTP_PROXY
"""
_CERTIFICATE_VARIABLES = """
    SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE PIP_CERT NODE_EXTRA_CA_CERTS
    GIT_SSL_CAINFO CARGO_HTTP_CAINFO
"""
_NAME_SERVICE = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/services")

_NPM_KEYS = r"(@[\w.-]+:)?registry|proxy|https-proxy|noproxy|cafile"
_PIP_KEYS = r"(extra[-_])?index[-_]url|trusted[-_]host|proxy|cert"
_GO_KEYS = r"GOPROXY|GOSUMDB|GONOSUMDB|GONOPROXY|GOPRIVATE"
_CARGO_KEYS = {"registry", "replace-with", "index", "protocol", "proxy", "cainfo"}
_MAVEN_KEYS = {"id", "url", "mirrorOf", "blocked", "active", "protocol", "host", "port", "nonProxyHosts"}
_LOGIN = re.compile(r"(^|(?<=//))[^/\s]*@")


def cache_variables(folder: str) -> dict[str, str]:
    """Caches lie in the bot's own folder, so that they last from build to build and no other bot has them."""
    cache = f"{folder}/.cache"
    places = {"CARGO_HOME": "cargo", "GOMODCACHE": "go-modules", "npm_config_cache": "npm"}
    variables = {name: f"{cache}/{place}" for name, place in places.items()}
    # Without the flag Go makes its cache read-only, and the folder hard to delete.
    return variables | {"XDG_CACHE_HOME": cache, "GOFLAGS": "-modcacherw"}


def download_variables() -> dict[str, str]:
    names = (*_ADDRESS_VARIABLES.split(), *_CERTIFICATE_VARIABLES.split())
    return {name: _without_login(os.environ[name]) for name in names if name in os.environ}


def download_paths() -> list[Path]:
    """List the files that are shown as they are: certificates, and the settings of the name service."""
    settings = "\n".join(download_settings().values())
    certificates = [os.environ.get(name, "") for name in _CERTIFICATE_VARIABLES.split()]
    certificates += re.findall(r'^"?(?:cafile|cert|cainfo)"? ?= ?"?([^"\n]+)', settings, re.MULTILINE)
    return [
        Path(path) for path in (*_NAME_SERVICE, *certificates) if os.path.isabs(path) and os.path.exists(path)
    ]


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


def maven_settings(files: Iterable[Path]) -> str:
    """Write settings for Maven with the bot's own cache, and the mirrors and proxies of these files."""
    settings = ElementTree.Element("settings")
    ElementTree.SubElement(settings, "localRepository").text = "${env.XDG_CACHE_HOME}/maven"
    originals = [root for file in files for root in _xml(_read(file))]
    for plural, singular in (("mirrors", "mirror"), ("proxies", "proxy")):
        section = ElementTree.SubElement(settings, plural)
        for entry in (
            entry for root in originals for entry in root.iterfind(f"{{*}}{plural}/{{*}}{singular}")
        ):
            copy = ElementTree.SubElement(section, singular)
            for field in entry:
                if (key := field.tag.rpartition("}")[2]) in _MAVEN_KEYS:
                    ElementTree.SubElement(copy, key).text = _without_login(field.text or "")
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
