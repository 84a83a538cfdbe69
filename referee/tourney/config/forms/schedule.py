"""Defines the keys of a run's schedule, and the words for a league's."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from tourney import _values
from tourney._text import spelt_like
from tourney._values import BadValue, quoted
from tourney.config.base_form import Form, optional
from tourney.config.field_types import TEXT, Boolean, Matches, Name, OneOrMore, ReadBy, in_any_spelling, whole
from tourney.config.forms.bot import MAX_BOTS

SCHEDULES = ("round-robin", "gauntlet", "sample", "swiss", "knockout")


class SampleForm(Form):
    """A balanced sample of all the tables."""

    example = "matches_per_bot: 500"

    matches_per_bot: Matches = Field(description="The matches of each bot in each game, rounded up.")


class SwissForm(Form):
    """Rounds in which bots of like standing meet."""

    example = "rounds: 9"

    rounds: Annotated[int, whole(1, 1000)] = Field(description="The number of rounds.")


class ScheduleForm(Form):
    """Which tables play. Give one key."""

    model_config = ConfigDict(
        json_schema_extra={
            "minProperties": 1,
            "maxProperties": 1,
            "patternProperties": {"^round[-_ ]?robin$": {"type": ["null", "object"], "maxProperties": 0}},
        }
    )
    example = "swiss: {rounds: 9}"
    short_form = in_any_spelling("round-robin", "knockout")

    gauntlet: Annotated[list[Name], OneOrMore(MAX_BOTS)] = optional(
        list, "Only the tables with one of these bots."
    )
    sample: SampleForm | None = optional(None, "A balanced sample of all the tables.")
    swiss: SwissForm | None = optional(None, "Rounds in which bots of like standing meet.")
    knockout: Boolean = optional(False, "Ties of two bots, whose winners go on. It needs no value.")

    @classmethod
    def long_form(cls, value: object) -> object:
        if isinstance(value, list) or (isinstance(value, dict) and len(value) != 1):
            raise BadValue(f"Give one schedule of: {', '.join(SCHEDULES)}.")
        word, settings = next(iter(value.items())) if isinstance(value, dict) else (value, "")
        kind = _values.choice(word, "schedule", SCHEDULES)
        is_bare = not settings or _values.is_null(settings)
        if kind == "round-robin":
            if not is_bare:
                raise BadValue("A round robin has no settings. Write `schedule: round-robin`.")
            return {}
        if kind == "knockout" and is_bare:
            return {kind: _values.from_python(True)}
        if is_bare:
            examples = {"gauntlet": "[mine]", "sample": "{matches_per_bot: 500}", "swiss": "{rounds: 9}"}
            raise BadValue(f"This schedule needs settings, as in `schedule: {{{kind}: {examples[kind]}}}`.")
        return {kind: settings}


def _read_league_schedule(value: object) -> str:
    word = next(iter(value), "") if isinstance(value, dict) else value
    if kind := spelt_like(_values.text(word), ("adaptive", "round-robin")):
        return kind
    raise BadValue(f"A league's schedule is adaptive or round-robin, not {quoted(word)}.")


LeagueSchedule = Annotated[Literal["adaptive", "round-robin"], ReadBy(_read_league_schedule, TEXT)]
