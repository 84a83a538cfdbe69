"""Defines the keys at the top of a run's or a league's config."""

from typing import Annotated, ClassVar

from tourney.config.base_form import Form, optional
from tourney.config.field_types import (
    BOOLEAN,
    Address,
    Boolean,
    Deadline,
    FilePath,
    Matches,
    Name,
    OneOrMore,
    Schema,
    one_of,
    or_auto,
    whole,
)
from tourney.config.forms.bot import MAX_BOTS, LimitsForm, ListedBot
from tourney.config.forms.game import MAX_GAMES, GameForm
from tourney.config.forms.schedule import LeagueSchedule, ScheduleForm
from tourney.config.model import Config
from tourney.model import METHODS, Method

ANY_LOOPBACK_PORT = "127.0.0.1:0"


class ListenForm(Form):
    """Where remote bots connect."""

    example = "address: 127.0.0.1:7000"
    short_form: ClassVar[Schema] = {"type": ["string", "integer"]}

    address: Address = optional(
        ANY_LOOPBACK_PORT, "`HOST:PORT`, or a port of 127.0.0.1. Port 0 is any free port."
    )
    certificate: FilePath | None = optional(
        None, "The TLS certificate chain, a PEM file. An address beyond loopback needs it."
    )
    key: FilePath | None = optional(None, "The certificate's private key, a PEM file.")

    @classmethod
    def long_form(cls, value: object) -> object:
        return {"address": value} if isinstance(value, str) else value


class ConfigForm(Form):
    """A tournament."""

    example = "bots: [greedy, random]"

    name: Name | None = optional(None, "The name of the run's folder and report. Default: the file's name.")
    games: Annotated[list[GameForm], OneOrMore(MAX_GAMES)] = optional(list, "The game entries to play.")
    bots: Annotated[list[ListedBot], OneOrMore(MAX_BOTS)] = optional(
        list, "House bots, Python files, folders with a bot.yaml, patterns of these, or sets of keys."
    )
    schedule: ScheduleForm = optional(
        ScheduleForm.model_construct, "Which tables play. Default: `round-robin`."
    )
    matches: Matches = optional(
        Config.matches,
        "The matches of each table, rounded up to whole seat rotations. In a Swiss it counts for each"
        " round. A sample ignores it.",
    )
    seed: Annotated[int | None, whole(0, 2**128 - 1)] = optional(
        None,
        "The seed that fixes the deals and the schedule, below 2^128. With untrusted bots it must be "
        "at least 2^64. Default: a random seed, which is stored.",
    )
    limits: LimitsForm = optional(LimitsForm.model_construct, "The limits of every bot.")
    workers: Annotated[int | None, or_auto(whole(1, 4096))] = optional(
        None, "The number of worker processes. Default: `auto`, which is one for each core."
    )
    luck: Annotated[bool | None, or_auto(BOOLEAN)] = optional(
        None,
        "Whether to measure each match's luck. Default: `auto`, which measures it where that saves time.",
    )
    method: Annotated[Method | None, one_of("method", METHODS)] = optional(
        None,
        "The rating method: `trueskill`, `adjusted`, `online` or `bradley-terry`. `adjusted` turns "
        "`luck` on. Default: `trueskill`.",
    )
    contest: Boolean = optional(False, "`true` closes the ways to cheat, for bots that you do not trust.")
    sandbox: Boolean | None = optional(
        None,
        "`true` builds and runs all bots in the sandbox. `false` also lifts it from copies of "
        "sandboxed bots. Default: on in a contest.",
    )
    build_network: Boolean = optional(False, "Let builds in the sandbox download from the web.")
    public_names: Boolean = optional(
        False, "Show the names that a platform gave on public pages, instead of aliases."
    )
    roster: FilePath | None = optional(
        None,
        "A CSV file of who may enter a contest. Its columns are `name`, and optionally `id`, `email` "
        "and `team`.",
    )
    deadline: Deadline | None = optional(
        None,
        "A contest's deadline with its time zone, such as `2027-03-01T17:00+09:00`. A later entry "
        "plays only after `tourney admit`.",
    )
    quota: Annotated[int, whole(1, 10_000)] = optional(
        Config.quota, "The most uploads of one entrant to `tourney serve` in 24 hours."
    )
    listen: ListenForm | None = optional(None, "Where remote bots connect.")


class LeagueForm(ConfigForm):
    """A league."""

    example = "games: [pickomino]"

    schedule: LeagueSchedule = optional(  # type: ignore[assignment]
        "adaptive",
        "With `adaptive` the league chooses its matches. With `round-robin` every table plays `matches`.",
    )
    anchor: Name | None = optional(
        None,
        "The version whose rating is held fixed. Default: `planner`, or else the first house bot, or "
        "else the first bot.",
    )
