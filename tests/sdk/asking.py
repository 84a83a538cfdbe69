"""Puts the referee's messages to a bot, without a process or a connection."""

from unittest.mock import patch

from tourney.sdk import run
from tourney.v1.session_pb2 import BotMessage, MatchStart, Observation, RefereeMessage


class Asked:
    """A bot as `run` or `run_batch` has set it up."""

    def __init__(self, bot, runner=run, **options):
        with patch("tourney.sdk._connection.connect") as connect:
            runner(bot, **options)
        new_answerer, self.hello = connect.call_args.args
        self._answerer = new_answerer({"from": "the config"})

    def replies(self, **fields):
        return map(
            BotMessage.FromString, self._answerer.replies(RefereeMessage(**fields).SerializeToString())
        )

    def send(self, **fields):
        return [move for reply in self.replies(**fields) for move in reply.moves]

    def open(self, *starts, **observation):
        """Start a match for each dict of MatchStart's fields, and return their first moves."""
        ids = range(1, len(starts) + 1)
        return self.send(
            starts=[MatchStart(match_id=id, **start) for id, start in zip(ids, starts, strict=True)],
            observations=[Observation(id=id, match_id=id, **observation) for id in ids],
        )
