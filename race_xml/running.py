"""Whether the game, its launcher or the Modding Kit is running. They hold module files open and write caches."""

import re

from rig.errors import RacekitError

_EXECUTABLE = re.compile(
    r"(bannerlord(\.native|\.blse\.\w+)?|taleworlds\.mountandblade\.launcher(\.\w+)?|launcher\.native)\.exe"
)
_WINE_NAME = re.compile("bannerlord|taleworlds|launcher|main|wine")


def running_programs() -> list[str]:
    """Which of "the game", "the launcher" and "the Modding Kit" run now."""
    import psutil

    found = set()
    for process in psutil.process_iter(["name"]):
        name = process.info["name"] or ""
        if _WINE_NAME.match(name.lower()):
            # Under Proton a name is cut to 15 letters or is a thread's. The command line has the Windows path.
            try:
                details = process.as_dict(["exe", "cmdline"])
            except psutil.NoSuchProcess:
                continue
            paths = [*(details["cmdline"] or ())[:1], details["exe"] or "", name]
            found.add(next(filter(None, map(_program_at, paths)), None))
    return sorted(filter(None, found))


def _program_at(path: str) -> str | None:
    *folders, name = re.split(r"[\\/]", path.lower())
    if not _EXECUTABLE.fullmatch(name):
        return None
    if folders and folders[-1].endswith("_weditor"):
        return "the Modding Kit"
    return "the launcher" if "launcher" in name else "the game"


def refuse_while_running() -> None:
    if programs := running_programs():
        raise RacekitError(
            f"Bannerlord is running ({' and '.join(programs)}), and may hold its modules' files open.",
            "Close it and try again.",
        )
