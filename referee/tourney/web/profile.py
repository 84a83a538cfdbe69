"""Makes the page of a bot's profile: one HTML file, with replays of the moves that it points to."""

from collections.abc import Collection, Iterator, Sequence

from markupsafe import Markup

from tourney._text import printable
from tourney.config.model import GameEntry
from tourney.report import profile_text
from tourney.report.profile import GameProfile
from tourney.report.profile_moves import STAGES
from tourney.report.words import describe_entry, figure
from tourney.reviews.cores import on_all_cores
from tourney.store import RunReader
from tourney.web.charts import Axis
from tourney.web.frames import Json
from tourney.web.match_list import PAGE_SIZE, filter_choices, match_row
from tourney.web.page import page, render
from tourney.web.redact import redactor
from tourney.web.replays import packing_job

# Each replay adds a few kB and takes a moment to make, so only the costliest mistakes have examples.
_MISTAKES_WITH_EXAMPLES = 4


def profile_page(
    reader: RunReader,
    bot: str,
    profiles: Sequence[tuple[GameEntry, GameProfile]],
    *,
    served: bool = False,
    plays_on: str = "",
) -> str:
    """Return the whole page. A `served` page asks its server for matches and replays, and holds none."""
    config = reader.config
    setup = {
        **filter_choices(config),
        "served": served,
        "playing": False,
        "plays_on": plays_on,
        "for_entrants": reader.is_public,
        "profile_of": printable(bot),
        "profile_game": printable(profiles[0][0].name) if len(profiles) == 1 else "",
    }
    if not served:
        setup |= _held_matches(reader, profiles)
    heading = render("templates/profile_heading.html", name=bot, run=config.name, served=served)
    return page(f"{config.name} / {bot}", setup, overview=heading + profile_markup(bot, profiles))


def profile_markup(
    bot: str, profiles: Sequence[tuple[GameEntry, GameProfile]], held: Collection[int] | None = None
) -> Markup:
    """Return the profile as part of a page. It links to the matches that are `held`, or to all."""
    return render(
        "templates/profile.html",
        name=bot,
        held=held,
        profiles=[(describe_entry(entry), entry, profile) for entry, profile in profiles],
        mistakes_with_examples=_MISTAKES_WITH_EXAMPLES,
        stages=STAGES,
        axis_of=_axis,
        text=profile_text,
        figure=figure,
    )


def _axis(profile: GameProfile) -> Axis:
    """Return the axis on which a profile's scores or points are drawn."""
    if profile.overall.points is None:
        return Axis(0, 1)
    rows = [*profile.opponents.values(), *profile.seats.values()]
    return Axis.around(end for row in rows for end in row.rated)


def _held_matches(reader: RunReader, profiles: Sequence[tuple[GameEntry, GameProfile]]) -> Json:
    ids = sorted({id_ for _, profile in profiles for id_ in linked_matches(profile)})
    results, redact = list(map(reader.result, ids)), redactor(reader)
    return {
        "page_size": PAGE_SIZE,
        "matches": [match_row(reader, result) for result in results],
        "replays": dict(
            zip(ids, on_all_cores(packing_job(reader, each, redact) for each in results), strict=True)
        ),
    }


def linked_matches(profile: GameProfile) -> Iterator[int]:
    if profile.times:
        yield profile.times.longest_match
    for mistake in profile.costs.mistakes[:_MISTAKES_WITH_EXAMPLES] if profile.costs else ():
        yield from (example.match for example in profile_text.main_examples(mistake))
