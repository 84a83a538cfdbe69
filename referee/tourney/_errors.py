"""The errors that users see. Any other exception is a bug of ours."""


class TourneyError(Exception):
    """The job could not be done. The message names the cause, the place and the fix."""

    exit_code = 1


class InputError(TourneyError):
    """A config, an argument or a file is wrong."""

    exit_code = 2


class BotFailure(TourneyError):
    """A bot cannot be built or started, and the cause is its own."""

    def __init__(self, bot: str, reason: str, kind: str = "files") -> None:
        """`kind` is one of those of `LeftOut`."""
        super().__init__(bot, reason, kind)
        self.kind = kind
        self.bot = bot
        self.reason = reason

    def __str__(self) -> str:
        return f"Bot {self.bot}: {self.reason}"
