"""The errors that users see. Any other exception is a bug of ours."""


class TourneyError(Exception):
    """The job could not be done. The message names the cause, the place and the fix."""

    exit_code = 1


class InputError(TourneyError):
    """A config, an argument or a file is wrong."""

    exit_code = 2
