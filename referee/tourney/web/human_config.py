"""Makes the config of a person's match: from a command's arguments, or from a moment of a stored match."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tourney._errors import InputError
from tourney._text import counted
from tourney.botfiles.copies import Copies
from tourney.config import Bot, Config, Limits, game_entry
from tourney.config.model import PLAY_PREFIX
from tourney.config.names import first_free, folded
from tourney.config.reader import with_seed
from tourney.engine import registry as games
from tourney.intake.arguments import bots_from_arguments, entry_from_arguments, read_again
from tourney.intake.positions import position_in
from tourney.intake.starts import refuse_hidden_starts
from tourney.store import RunReader

_PERSON = "human"


def config_for(
    game: str,
    opponents: Sequence[str],
    seat: int,
    rules: Mapping[str, object],
    seed: int | None,
    sandbox: bool | None,
    limits: Limits,
    start: object = None,
) -> Config:
    """Return a config whose bots are in the order of their seats. `opponents` are BOT arguments.

    Without a `start`, a person plays from the initial position of any game.
    """
    players = len(opponents) + 1
    sizes = games.named(game).players
    if players not in sizes:
        wanted = (
            counted(sizes[0] - 1, "bot") if len(sizes) == 1 else f"{sizes[0] - 1} to {sizes[-1] - 1} bots"
        )
        raise InputError(f"name {wanted} to play {game} against, not {len(opponents)}.")
    if seat >= players:
        raise InputError(
            f"there is no seat {seat} at a table of {players}. Give a --seat from 0 to {players - 1}."
        )
    entry = (
        game_entry(game, players, rules)
        if start is None
        else entry_from_arguments(game, players, rules, start)
    )
    bots = _with_person(bots_from_arguments(opponents, [entry], limits, sandbox=sandbox), seat, entry.name)
    config = Config(PLAY_PREFIX + entry.game, (entry,), bots, seed=0, matches=1, limits=limits, workers=1)
    refuse_hidden_starts(config)
    return with_seed(config, seed)


def config_from(run: RunReader, match: int, move: int, seat: int) -> Config:
    """Return a config that starts before a move of a stored match, with a person in place of one bot.

    The other bots keep their seats, their limits and their sandbox. The seed is new.
    """
    if run.is_public:
        raise InputError("This is a published copy, which has no bots to play with.")
    seated = [run.config.bots[bot] for bot in run.result(match).bots]
    if seat >= len(seated):
        raise InputError(f"There is no seat {seat} at a table of {len(seated)}.")
    position = position_in(run, match, move)
    entry = replace(position.entry, start=position.as_start())
    opponents = [_opponent(run, bot) for bot in seated[:seat] + seated[seat + 1 :]]
    config = Config(
        PLAY_PREFIX + entry.game,
        (entry,),
        _with_person(opponents, seat, entry.name),
        seed=0,
        matches=1,
        limits=run.config.limits,
        workers=1,
        sandbox=run.config.sandbox,
        no_sandbox=run.config.no_sandbox,
        build_network=run.config.build_network,
    )
    try:
        refuse_hidden_starts(config)
    except InputError:
        raise InputError(
            "You cannot play on from here against a sandboxed bot. This position fixes things that a seat "
            "cannot see, and the bot could remember them from the match."
        ) from None
    return with_seed(config, None)


def _opponent(run: RunReader, bot: Bot) -> Bot:
    """Return a bot as it played if the folder has a copy of it, and otherwise as it is now."""
    if bot.remote:
        raise InputError(f"{bot.name} played from elsewhere, so tourney cannot start it.")
    copies = Copies(run.path, run.config)
    return copies.stored(bot) if copies.has(bot) else read_again(bot, run.config)


def _with_person(opponents: Sequence[Bot], seat: int, entry: str) -> tuple[Bot, ...]:
    person = Bot(first_free([_PERSON], {folded(bot.name) for bot in opponents}), remote=True)
    return tuple(replace(bot, games=(entry,)) for bot in (*opponents[:seat], person, *opponents[seat:]))
