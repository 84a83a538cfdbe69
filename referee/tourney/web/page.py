"""Puts templates, styles and scripts together as one page that needs no other file."""

import re
import secrets
from base64 import b64encode
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from tourney._text import counted, gist, printable
from tourney._version import __version__
from tourney.web.frames import Json

_HERE = Path(__file__).parent
_GAMES = _HERE.parent / "games"


def render(template: str, **values: Any) -> Markup:
    return Markup(_environment().get_template(template).render(values))


def page(title: str, setup: Json, **parts: Markup) -> str:
    """Return the whole page. The scripts read `setup`. The `parts` are `overview`, `report_note`, `rules`."""
    return render(
        "templates/page.html",
        title=title,
        setup=setup,
        parts=parts,
        nonce=secrets.token_urlsafe(),
        styles=_styles(),
        imports=_imports(),
    )


def notice_page(title: str, panel: Markup) -> str:
    """Return a page with one panel, which stands in for a page of a site that has yet to be written."""
    setup = {"served": False, "playing": False, "uploads": True}
    return page(title, setup, overview=render("templates/notice.html", title=title, panel=panel))


def event_time(time: str, deadline: str, *, seconds: bool = False) -> str:
    """Write an ISO time in the time zone of the event's deadline, so that a reader can compare the two."""
    zone = datetime.fromisoformat(deadline).tzinfo if deadline else UTC
    return datetime.fromisoformat(time).astimezone(zone).strftime(f"%Y-%m-%d %H:%M{':%S' * seconds} %Z")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader([_HERE, _GAMES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(
        breakable=_breakable, counted=counted, event_time=event_time, gist=gist, printable=printable
    )
    environment.globals["version"] = __version__
    return environment


def _visible(value: object) -> object:
    """Show control characters and marks that reorder text as escapes, as in the terminal."""
    return printable(value, keep_lines=True) if type(value) is str else value


def _breakable(name: str) -> Markup:
    """Let a long name wrap between its parts. Names are never cut short, since they often differ last."""
    return Markup("<wbr>").join(re.split(r"(?<=[_.])|(?=@)", printable(name)))


@cache
def _styles() -> Markup:
    sheets = [*sorted(_HERE.glob("styles/*.css")), *sorted(_GAMES.glob("*/board/*.css"))]
    return Markup("\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets))


@cache
def _imports() -> dict[str, str]:
    """Return an import map that holds the modules themselves, so that no build step is needed."""
    modules = {f"scripts/{file.name}": file for file in sorted(_HERE.glob("scripts/*.js"))}
    modules |= {f"boards/{file.parts[-3]}/{file.name}": file for file in sorted(_GAMES.glob("*/board/*.js"))}
    return {
        name: f"data:text/javascript;base64,{b64encode(file.read_bytes()).decode()}"
        for name, file in modules.items()
    }
