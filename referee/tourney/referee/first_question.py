"""Makes the position that a stdio bot answers in place of a Hello.

It belongs to no match and no run's seed.
"""

from tourney._errors import TourneyError
from tourney.config.model import Bot, Config, GameEntry
from tourney.engine.base import OVER
from tourney.engine.wire import nested, varint
from tourney.model import Fixture
from tourney.referee.encoding import GameCodec
from tourney.referee.match import RefereedMatch
from tourney.referee.session import match_start, milliseconds
from tourney.v1.session_pb2 import Observation, RefereeMessage

_MOST_DEALS = 1000


def first_question(bot: Bot, entry: GameEntry) -> bytes:
    """Encode a RefereeMessage that asks for the first move of a game, with 0 as its ids."""
    match = _opening(bot, entry)
    view = match.codec.game.encode_view(match.state, match.to_move)
    header = Observation(
        legal_move_count=len(match.legal_moves),
        move_time_ms=milliseconds(bot.limits.move),
        bank_ms=milliseconds(bot.limits.bank),
    )
    observation = header.SerializeToString() + match.codec.view_tag + varint(len(view)) + view
    return match_start(match, 0, with_params=True) + nested(
        RefereeMessage.OBSERVATIONS_FIELD_NUMBER, observation
    )


def _opening(bot: Bot, entry: GameEntry) -> RefereedMatch:
    config, codec = Config("", (entry,), (bot,), seed=0), GameCodec(entry)
    # Chance may end a game before anyone moves.
    for deal in range(_MOST_DEALS):
        match = RefereedMatch(config, codec, Fixture(0, 0, deal, (0,) * entry.players), redeal=0)
        match.advance()
        if match.to_move != OVER:
            return match
    raise TourneyError(f"{entry.game} ended before its first move in {_MOST_DEALS:,} deals.")
