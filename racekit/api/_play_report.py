"""The short report of a run of the game, fit to be sent to strangers."""

import getpass
import platform
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from audit import LogReport

_MOST_FINDINGS = 15
_MOST_RUNTIME_LINES = 20
_PATH_START = re.compile(r"(?<![A-Za-z])[A-Za-z]:[\\/]|\\\\|(?<![\w$.])/(?=[^\s/])|(?:\.+|[~%])[\\/]|\bUsers[\\/]")
_IN_MODULES = re.compile(r".*[\\/](Modules[\\/][^:]*)")
_FILE = re.compile(r".*[\\/]([\w.-]+\.(?:xml|xslt|tpac|dll|cpp|h|cs)\b)")


def report_text(facts: Iterable[str], log: LogReport | None) -> str:
    try:
        release = version("racekit")
    except PackageNotFoundError:
        release = "from source"
    lines = [f"racekit {release}, on {platform.system()}", *facts]
    lines += map(without_private, _log_lines(log)) if log else ()
    return "\n".join(lines) + "\n"


def _log_lines(log: LogReport) -> Iterator[str]:
    yield f"Log: {log.lines} lines, {len(log.findings)} findings"
    yield from log.runtime[:_MOST_RUNTIME_LINES]
    for finding in log.findings[:_MOST_FINDINGS]:
        yield f"{finding.severity}, {finding.module or 'no module'}, {finding.count} times: {' '.join(finding.rules)}"
        yield from (f"  {line}" for line in finding.texts[0].splitlines())
    yield f"Last line: {log.last_line}"


def without_private(line: str) -> str:
    """A path may hold spaces, so all from its start is dropped, but for its part in Modules or its file's name."""
    if start := _PATH_START.search(line):
        rest = line[start.start() :]
        kept = _IN_MODULES.fullmatch(rest) or _FILE.match(rest)
        is_safe = kept and not _PATH_START.search(kept[1])
        line = line[: start.start()] + (f"<path>/{kept[1]}" if kept and is_safe else "<path>")
    for name in _own_names():
        line = re.sub(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", "<user>", line, flags=re.IGNORECASE)
    return line


def _own_names() -> list[str]:
    names = {platform.node()}
    for ask in (getpass.getuser, lambda: Path.home().name):
        with suppress(OSError, KeyError, ImportError, RuntimeError):  # An account need have neither.
            names.add(ask())
    return sorted(filter(None, names), key=len, reverse=True)
