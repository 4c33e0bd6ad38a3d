"""What is in a module's folder, and which of it belongs in the game."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from racekit_common import resolved

# How Windows names a copy, in its most used languages.
_COPY = "copy|kopie|copie|c[oó]pia|kopia|kopya|kopio?|másolat|копия|копія|副本|複製|コピー|복사본"
# What editors, version control and file managers leave about. Each pattern is of one part of a path.
_CLUTTER = re.compile(
    r"\..*|~\$.*|#.*#|.*~|.*\.(bak|backup|orig|old|tmp|blend\d)\d*|.*\.bak\d*\..*|.*\.(swp|rej|lnk)"
    rf"|.* [-\u2013\u2014] ({_COPY})( \(\d+\))?(\.\w+)?"
    r"|_*(racekit-)?backups?|__macosx|__pycache__|thumbs\.db|desktop\.ini|racekit\.json",
    re.IGNORECASE | re.DOTALL,
)
_JUNCTION = 0xA0000003  # Windows' link to a folder, which needs no privilege and is no symlink to Python


def is_link(path: Path) -> bool:
    try:
        status = path.lstat()
    except OSError:
        return False
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def entries_in(folder: Path) -> dict[str, Path]:
    """Every file, link and empty folder, by its path in the folder. No link is followed."""

    def below(here: Path) -> Iterator[Path]:
        for path in sorted(here.iterdir()):
            yield from (path.is_dir() and not is_link(path) and [*below(path)]) or [path]

    return {path.relative_to(folder).as_posix(): path for path in below(folder)} if folder.is_dir() else {}


def is_clutter(name: str) -> bool:
    return any(_CLUTTER.fullmatch(part) for part in Path(name).parts)


def may_load(name: str) -> bool:
    """Whether the game may read a file, even one that is clutter."""
    return name.lower().endswith((".xml", ".xslt", ".xsl", ".tpac", ".rdc"))


def game_files(folder: Path, with_clutter: bool = False) -> dict[str, Path]:
    """The files that can be reached in the folder, through links too."""

    def below(here: Path, above: tuple[Path, ...]) -> Iterator[Path]:
        for path in sorted(here.iterdir()):
            if not with_clutter and is_clutter(path.name):
                continue
            if path.is_file():
                yield path
            elif path.is_dir() and not any(place.is_relative_to(resolved(path)) for place in above):  # a loop
                yield from below(path, (*above, resolved(path)))

    found = below(folder, (resolved(folder),)) if folder.is_dir() else ()
    return {path.relative_to(folder).as_posix(): path for path in found}


def copy_link(link: Path, copy: Path) -> None:
    target = os.readlink(link)  # noqa: PTH115 (as it was typed)
    if link.is_symlink():
        copy.symlink_to(target, target_is_directory=link.is_dir())
    else:
        import _winapi

        getattr(_winapi, "CreateJunction")(target.removeprefix("\\\\?\\"), str(copy))  # noqa: B009 (Windows only)
