"""Defines the errors that users see. Any other exception is a bug in tourney."""


class TourneyError(Exception):
    """The base class of the errors that users see. The message names the cause, the place and the fix."""

    exit_code = 1


class InputError(TourneyError):
    """Raised when a config, an argument or a file is wrong."""

    exit_code = 2


class BotFailure(TourneyError):
    """Raised when a bot cannot be built or started, and the cause lies with the bot."""

    def __init__(self, bot: str, reason: str, kind: str = "files") -> None:
        """Name the bot and the reason. `kind` says which stage failed, as `LeftOut.kind` does."""
        super().__init__(bot, reason, kind)
        self.kind = kind
        self.bot = bot
        self.reason = reason

    def __str__(self) -> str:
        return f"Bot {self.bot}: {self.reason}"
