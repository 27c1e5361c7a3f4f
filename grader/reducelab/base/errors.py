"""The exit codes, and the errors that end a command with one plain sentence."""

from enum import IntEnum


class ExitCode(IntEnum):
    PASSED = 0
    FELL_SHORT = 1
    WRONG_USE = 2
    COULD_NOT_JUDGE = 3


class ReducelabError(Exception):
    """An error whose message is for the user. `next_step` is a command that would help."""

    exit_code = ExitCode.COULD_NOT_JUDGE

    def __init__(self, message: str, next_step: str | None = None) -> None:
        super().__init__(message)
        self.next_step = next_step


class UsageError(ReducelabError):
    """Wrong use, a bad input file or a missing tool."""

    exit_code = ExitCode.WRONG_USE


class GraderError(ReducelabError):
    """The grader failed, through no fault of the code that it was given."""
