"""The one exception for bad input, and the record of one in a batch that went on."""

import errno
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

__all__ = ["Failure", "RacekitError"]


class RacekitError(Exception):
    """Something that the user can fix: what is wrong, and what to do about it."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}\n{self.remedy}"

    def __reduce__(self) -> tuple[object, ...]:
        """A subclass takes other arguments, and must still come back whole from a worker."""
        return Exception.__new__, (type(self), *self.args), self.__dict__


_LONGEST_NAME = 200  # Comparing longer ones takes seconds.
_OS_REMEDIES = {
    errno.ENOENT: "Check the path. Put it in quotes if it has spaces.",
    errno.EACCES: "Close any program that has it open, and check that you may use that folder.",
    errno.EISDIR: "Name a file, not a folder.",
    errno.ENOSPC: "Free some disk space and try again.",
}


def describe_os_error(error: OSError) -> RacekitError:
    subject = f"{error.filename}: " if error.filename else ""
    remedy = _OS_REMEDIES.get(error.errno or 0, "Check the path and try again.")
    return RacekitError(f"{subject}{error.strerror or error}.", remedy)


def nearest(word: str, choices: Iterable[str], likeness: float = 0.6) -> str | None:
    """The choice that `word` is most likely a misspelling of. Names that share long stems need a high `likeness`."""
    by_lower_case = {choice.lower(): choice for choice in sorted(choices) if choice != word}
    matches = get_close_matches(word.strip().lower()[:_LONGEST_NAME], by_lower_case, n=1, cutoff=likeness)
    return by_lower_case[matches[0]] if matches else None


def did_you_mean(word: str, choices: Iterable[str], likeness: float = 0.6) -> str:
    """A sentence to start a remedy with, or nothing when no choice is close."""
    match = nearest(word, choices, likeness)
    return f'Did you mean "{match}"? ' if match else ""


@dataclass(frozen=True)
class Failure:
    subject: str
    cause: str
    remedy: str

    @classmethod
    def of(cls, subject: object, error: RacekitError) -> "Failure":
        return cls(str(subject), error.cause, error.remedy)
