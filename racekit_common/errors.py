"""The one exception for bad input, and the record of one in a batch that went on."""

import errno
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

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
_LIKE_A_FILE = 0.75  # Names in one folder often share their ending.
_LONGEST_PATH = 260
_ROOM_IN_A_FOLDER = 12  # Windows makes no folder that could not hold a file with a name this long.
_OS_REMEDIES = {
    errno.ENOENT: "Check the path. Put it in quotes if it has spaces.",
    errno.EACCES: "Close any program that has it open, and check that you may use that folder.",
    errno.EISDIR: "Name a file, not a folder.",
    errno.ENOMEM: "Close other programs, or give it less at once.",
    errno.ENOSPC: "Free some disk space and try again.",
}


def describe_os_error(error: OSError) -> RacekitError:
    subject = f"{error.filename}: " if error.filename else ""
    if _is_too_long_for_windows(error):
        return RacekitError(
            f"{subject}{error.strerror}. The path is very long, and Windows allows {_LONGEST_PATH} characters.",
            'Move the folder nearer to the top of its drive, or turn on "Enable long paths" in Windows.',
        )
    remedy = _OS_REMEDIES.get(error.errno or 0, "Check the path and try again.")
    if error.errno == errno.ENOENT and isinstance(error.filename, str):
        path = Path(error.filename)
        with suppress(OSError):
            remedy = did_you_mean(path.name, (file.name for file in path.parent.iterdir()), _LIKE_A_FILE) + remedy
    return RacekitError(f"{subject}{error.strerror or error}.", remedy)


def _is_too_long_for_windows(error: OSError) -> bool:
    """Unless long paths are turned on, Windows says of such a path that it was not found."""
    if sys.platform != "win32" or error.errno not in (errno.ENOENT, errno.ENAMETOOLONG):
        return False
    import ctypes

    paths = [os.path.abspath(name) for name in (error.filename, error.filename2) if isinstance(name, str)]  # noqa: PTH100
    are_on = getattr(ctypes.windll.ntdll, "RtlAreLongPathsEnabled", lambda: 0)() & 0xFF
    return not are_on and any(len(path) >= _LONGEST_PATH - _ROOM_IN_A_FOLDER for path in paths)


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
