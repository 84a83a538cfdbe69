"""Makes the part of a league's public page that lists its secret seeds and their hashes."""

import re

from markupsafe import Markup

from tourney.report.words import about_batches
from tourney.store import RunReader
from tourney.web.page import notice_page, render

_PANEL = re.compile(r"<!--seeds-->.*?<!--/seeds-->", re.DOTALL)


def seeds_panel(league: RunReader) -> Markup:
    return render("templates/seeds.html", lines=about_batches(league)[::-1])


def with_current_seeds(html: str, league: RunReader) -> str:
    """Return a public page with the league's seeds as they are now. For no page, it returns a bare one."""
    panel = seeds_panel(league)
    html, found = _PANEL.subn(lambda _: panel, html, count=1)
    return html if found else notice_page(league.config.name, panel)
