"""Ranks a league's entrants for a run whose config lists `{league: DIR}`."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tourney._errors import BotFailure, InputError
from tourney._text import command_line
from tourney.botfiles.copies import Copies
from tourney.config.model import Bot, LeftOut, Receipt
from tourney.intake.finalists import RankedLeague
from tourney.store import RunReader
from tourney.store.aliases import site_key
from tourney.store.uploads import Uploads


def ranked_league(path: Path) -> RankedLeague:
    """Return each entrant's newest working version, in the order of the league's standing."""
    # Other configs save the time to import these.
    from tourney.report.paperwork import entry_notes
    from tourney.report.standing import Standing

    with RunReader(path) as league:
        if not league.catalogue.is_league:
            raise InputError(f"{path} is a run. Make a league of it with `tourney league new --from`.")
        if league.facts.published:
            raise InputError(f"{path} is a published copy, which has no bots to play with.")
        if Uploads(path).waiting():
            play = command_line("tourney", "league", "play", path)
            raise InputError(f"{path} has uploads that have yet to be tried. Run `{play}` first.")
        with suppress(OSError):
            site_key(path)  # The final copies it, so that aliases and addresses stay the same.
        rows = [row for row in Standing.of(league).rows if not row.house]
        names = [bot.name for bot in league.config.bots]
        return RankedLeague(
            league.config,
            [
                _finalist(league, names.index(row.bot), entry_notes(league, row))
                for row in rows
                if not row.left_out
            ],
            [row.entrant for row in rows if not row.left_out and row.rank is None],
            [_left_out(league, row.entrant, row.left_out) for row in rows if row.left_out],
        )


def _finalist(league: RunReader, version: int, notes: list[str]) -> Bot:
    config = league.config
    bot, entrant = config.bots[version], league.catalogue.versions[version].entrant
    try:
        stored = Copies(league.path, config).stored(bot)
    except BotFailure as failure:
        raise InputError(f"{bot.name} cannot play: {failure.reason}") from None
    receipt = _receipt(bot)
    if notes:
        receipt = replace(receipt or Receipt(""), notes=tuple(notes))
    return replace(
        stored,
        name=entrant,
        league=str(league.path.absolute()),
        sandbox=config.sandboxes(bot) or config.policy.bots_are_entries,
        is_match=False,
        receipt=receipt,
        late=False,
        admitted=False,
    )


def _left_out(league: RunReader, entrant: str, reason: str) -> LeftOut:
    """Return an entrant without a version in play, with what marks its name as private."""
    if known := next((entry for entry in league.config.left_out if entry.name == entrant), None):
        is_the_reason = known.public_reason == reason  # A ban overrides a refusal.
        return known if is_the_reason else replace(known, reason=reason, kind="league")
    bots = [league.config.bots[version] for version in league.catalogue.of_entrant(entrant)]
    named = next((bot for bot in bots if bot.receipt), bots[0] if bots else Bot(entrant))
    return LeftOut(entrant, reason, "league", named.sender, _receipt(named))


def _receipt(bot: Bot) -> Receipt | None:
    """Return a version's receipt, marked if it was late, since a final has no deadline to tell that by."""
    return bot.receipt and replace(bot.receipt, late=bot.receipt.late or bot.late)
