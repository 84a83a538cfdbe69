"""Defines `tourney league` and its commands."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tourney._errors import BotFailure, InputError, TourneyError
from tourney._text import command_line, listed, printable
from tourney.cli import options, playing

if TYPE_CHECKING:
    from tourney.league.player import Player
    from tourney.model import Requirement, Verdict
    from tourney.process.side_process import SideProcess
    from tourney.report.league import LeagueConsole
    from tourney.runner.pools.pool import Cluster
    from tourney.store import RunWriter

_MOST_ROWS_AFTER_ADDING = 15

_folder = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))


@click.group("league")
def command() -> None:
    """Keep every version of your bots, and every match that they play.

    A league is a folder. Every command that reads a run reads a league too.
    """


@command.command()
@_folder
@click.option(
    "--game",
    "games",
    multiple=True,
    metavar="GAME",
    help="Start with this game and its house bots. Repeatable.",
)
@options.players_option
@options.rule_option
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Start with this config's keys and bots.",
)
@click.option(
    "--from",
    "run",
    metavar="RUN",
    help="Start with the config, bots and matches of this round robin. A contest must be complete.",
)
def new(
    folder: Path,
    games: tuple[str, ...],
    players: int | None,
    rules: dict[str, object],
    config: Path | None,
    run: str | None,
) -> None:
    """Make a league in a new or empty folder."""
    if bool(games) + bool(config) + bool(run) != 1:
        raise click.UsageError("Give one of --game, --config and --from.")
    if (players or rules) and not games:
        raise click.UsageError("--players and --rule go with --game.")
    from tourney.league import create, settings
    from tourney.report.progress import Console

    if run:
        with options.read(run) as reader:
            create.from_run(folder, reader, Console())
    elif config:
        create.from_config(folder, config)
    else:
        create.for_games(folder, games, players, rules)
    league, player, _ = _open(folder)
    if not run:
        player.entries.add_listed(settings.update(league), lambda version: None)
    names = [version.name for version in league.catalogue.versions]
    has_entrants = not games and any(not bot.house for bot in league.config.bots)
    _say(f"Made the league {folder}, with {listed(names, 8) or 'no bots'}.")
    if league.config.roster and not has_entrants:
        _say("Take uploads with:", f"  {command_line('tourney', 'serve', folder)}")
    elif has_entrants:
        _say("Play it with:", f"  {command_line('tourney', 'league', 'play', folder)}")
    else:
        _say("Add a bot with:", f"  {command_line('tourney', 'league', 'add', folder, 'BOT')}")


@command.command()
@_folder
@click.argument("argument", metavar="BOT")
@click.option("--name", help="The entrant that gets the new version.  [default: the bot's name]")
@options.param_option("the version")
@click.option("-m", "--message", default="", metavar="TEXT", help="What is new in this version.")
@click.option(
    "--against",
    metavar="NAME",
    help="The version to compare with. This starts a new trial, even for a stored version.  [default: "
    "the entrant's best earlier version, or else the leader]",
)
@click.option("--no-play", is_flag=True, help="Only store the version. `league play` goes on from there.")
@playing.margin_option
@playing.max_matches_option
@playing.require_option
@options.no_sandbox_option
@playing.for_option(
    "Stop after this time, and print the interval so far. `league play` goes on from there.", "2m"
)
@playing.workers_option
@options.format_option("table", "json")
@playing.cluster_options
def add(
    folder: Path,
    argument: str,
    name: str | None,
    params: dict[str, object],
    message: str,
    against: str | None,
    no_play: bool,
    margin: float,
    max_matches: int,
    require: "Requirement | None",
    sandbox: bool | None,
    seconds: float,
    workers: int | None,
    form: str,
    cluster: "Cluster | None",
) -> None:
    """Store a bot as its next version, and play until it is clear whether that is stronger."""
    if no_play and require:
        raise click.UsageError("--require needs a verdict, so leave out --no-play.")
    if not cluster:
        playing.warm_up()
    from tourney.league import entries, retiring, settings, standings, trials
    from tourney.league.player import Budget
    from tourney.ratings import SequentialTest
    from tourney.report.league import added_sentence, known_sentence

    SequentialTest(margin)  # It refuses a bad margin before anything is stored.
    league, player, console = _open(folder, workers, cluster)
    listing = settings.update(league)
    if not league.catalogue.versions:
        player.entries.add_listed(listing, lambda version: None)
    bot = entries.read_bot(league, argument, name, params, sandbox)
    rival = standings.require_rival(league, against, bot.name) if against else None
    try:
        version, is_new, _ = player.entries.add(bot, message)
    except BotFailure as failure:
        reason = entries.with_own_paths(league, failure.reason)
        raise InputError(f"{bot.name} is refused.{retiring.fallback(league, bot.name)}\n  {reason}") from None
    if rival == version:
        raise InputError(f"{argument} is {league.config.bots[version].name} itself. Give --against another.")
    _say(added_sentence(league, version) if is_new else known_sentence(league, version), err=form == "json")

    starts_trials = is_new or (rival is not None and not require)
    if starts_trials:
        trials.start_trials(league, version, rival, margin, max_matches)
    elif require:
        trials.keep_trials(league, version, rival, margin, max_matches)
    plays = bool(starts_trials or require) and not no_play
    try:
        if plays:
            console.follow(seconds, lambda: player.planner.latest)
            with playing.watched(console, form):
                player.play_trials(version, Budget(seconds, max_matches), places=starts_trials)
    except KeyboardInterrupt:
        _show_trials(league, version, is_new, form, margin, with_place=False)
        raise
    verdicts = _show_trials(league, version, is_new, form, margin, with_place=plays)
    _refuse_if_any_sat_out(league, player)
    if not all(verdict.meets(require) for verdict in verdicts):
        raise SystemExit(1)


@command.command()
@_folder
@playing.for_option("Stop after this time, such as 10m.")
@click.option(
    "--matches",
    type=click.IntRange(1),
    metavar="N",
    help="Stop after N more matches, rounded up to a whole deal.",
)
@click.option(
    "--watch",
    is_flag=True,
    help="Keep running when nothing is left, and look for changed bots about every second.",
)
@options.site_option("Keep a static site in this folder fresh, as `report --site` writes it.")
@playing.workers_option
@options.format_option("table", "json")
@playing.cluster_options
def play(
    folder: Path,
    seconds: float | None,
    matches: int | None,
    watch: bool,
    site: Path | None,
    workers: int | None,
    form: str,
    cluster: "Cluster | None",
) -> None:
    """Add the new and changed bots of league.yaml, and play until the order is settled or even."""
    if not cluster:
        playing.warm_up()
    from tourney.league.player import Budget
    from tourney.report.league import added_sentence, trial_sentence

    league, player, console = _open(folder, workers, cluster)
    ended = [trial for trial in league.catalogue.trials if trial.outcome]
    console.follow(seconds, lambda: player.planner.latest)
    writer = _keep_site(league, player, site) if site else None
    try:
        with playing.watched(console, form):
            player.play(
                Budget(seconds, matches),
                lambda new: console.status(added_sentence(league, new)),
                watch=watch,
            )
        if writer and not writer.finish(player.seconds_left):
            raise TourneyError(f"the site in {site} could not be written.")
    except KeyboardInterrupt:
        playing.show(folder, form)
        raise
    for trial in league.catalogue.trials:
        if trial.outcome and trial not in ended:
            _say(trial_sentence(league, trial, trial.outcome), err=form == "json")
    playing.show(folder, form)
    _refuse_if_any_sat_out(league, player)


@command.command()
@_folder
@click.argument("name", metavar="NAME[@N]")
@click.option("--undo", is_flag=True, help="Let a retired or withdrawn version play again.")
def retire(folder: Path, name: str, undo: bool) -> None:
    """Stop a version from playing. Its matches still count.

    A bare NAME is that entrant's newest version.
    """
    from tourney.league import retiring
    from tourney.store import RunWriter

    with RunWriter.open_league(folder) as league:
        index = league.version_called(name)
        retiring.retire(league, index, undo=undo)
        version = league.catalogue.versions[index]
        if undo:
            _say(f"{version.name} is back.")
        else:
            others = retiring.fallback(league, version.entrant)
            _say(f"{version.name} is retired, and its matches still count.{others}")


def _refuse_if_any_sat_out(league: "RunWriter", player: "Player") -> None:
    if names := [league.config.bots[version].name for version in sorted(player.planner.unavailable)]:
        raise TourneyError(
            f"{listed(names)} could not play. Fix the cause above, or use `tourney league retire`."
        )


def _keep_site(league: "RunWriter", player: "Player", folder: Path) -> "SideProcess":
    """Keep a site fresh until the command ends, and return the process that writes it."""
    from tourney.cli.league_site import start_site

    site, writer = start_site(league, folder)
    player.announce_seed = site.announce_seeds
    _say(f"Keeping {folder} fresh. Each entrant's own address is in {site.addresses}.", err=True)
    return click.get_current_context().with_resource(writer)


def _open(
    folder: Path, workers: int | None = None, cluster: "Cluster | None" = None
) -> tuple["RunWriter", "Player", "LeagueConsole"]:
    """Open a league until the command ends."""
    from tourney.league.create import open_league
    from tourney.league.player import Player
    from tourney.report.league import LeagueConsole
    from tourney.runner.options import Options

    context = click.get_current_context()
    league = context.with_resource(open_league(folder))
    console = LeagueConsole(league)
    return league, context.with_resource(Player(league, Options(console, workers, cluster=cluster))), console


def _show_trials(
    league: "RunWriter", version: int, is_new: bool, form: str, margin: float, *, with_place: bool
) -> list["Verdict"]:
    """Print how the version compares, and return its verdict in each game entry."""
    from tourney.league import retiring
    from tourney.model import Verdict
    from tourney.report import league as said
    from tourney.report import words

    league.refresh()
    trials = [trial for trial in league.catalogue.trials if trial.new == version]
    found = [(trial, trial.outcome or said.progress_of(league, trial)[0]) for trial in trials]
    summaries = [said.trial_summary(league, *each) for each in found]
    name = league.config.bots[version].name
    for remark in words.about_faults(league) if any(outcome.faults[0] for _, outcome in found) else ():
        if remark.text.startswith(f"{name} had "):
            _say(remark.text, f"  {remark.command}", err=True)
    if games := retiring.withdrawn_from(league, version):
        _say(f"{name} is withdrawn from {listed(games)}, for too many faults in a row.", err=True)
    if with_place:
        _show_places(league, version, quietly=form == "json")
    if any(not trial.outcome for trial in trials):
        _say(f"Go on with: {command_line('tourney', 'league', 'play', league.path)}", err=True)
    if form == "json":
        first = summaries[0] if summaries else said.no_trial_summary(league, version, margin)
        click.echo(json.dumps({**first, "new": is_new, "comparisons": summaries}, indent=2))
    else:
        _say(*(said.trial_sentence(league, *each) for each in found))
    return [verdict for _, verdict in found] or [Verdict()]


def _show_places(league: "RunWriter", version: int, *, quietly: bool) -> None:
    from tourney.league import standings
    from tourney.report import layout
    from tourney.report.leaderboard import leaderboards
    from tourney.report.league import place_sentence
    from tourney.report.terminal import table_lines

    for game, leaderboard in enumerate(leaderboards(league)):
        standings.remember_rating(league, game, leaderboard.ratings)
        if quietly or not (sentence := place_sentence(leaderboard, version)):
            continue
        is_first = league.catalogue.versions[version].revision == 1
        if is_first and len(leaderboard.ratings.rows) <= _MOST_ROWS_AFTER_ADDING:
            layout.show(["", *table_lines(leaderboard, layout.screen_width(), head_to_head=False), ""])
        else:
            _say(sentence)


def _say(*lines: str, err: bool = False) -> None:
    for line in lines:
        click.echo(printable(line), err=err)
