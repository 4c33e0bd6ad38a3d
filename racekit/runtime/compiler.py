"""Compile C# against a game's own assemblies, with the compiler of Windows or Mono's."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from race_xml import CLIENT_FOLDERS, Game, client_folder, find_path
from racekit.runtime.repeatable import repeatable
from racekit_common import RacekitError, file_errors, listed, note_input

_NEEDED = ("Core", "Library", "MountAndBlade", "CampaignSystem", "ObjectSystem", "ScreenSystem")
_NAMED_BY_THOSE = ("Localization", "SaveSystem", "Engine", "DotNet")  # A compiler may ask for them.
_LONGEST_WAIT = 120  # seconds; it takes about one
_MOST_ERRORS_SHOWN = 3


def find_compiler() -> Path | None:
    if sys.platform == "win32":
        csc = Path(os.environ.get("WINDIR", r"C:\Windows"), "Microsoft.NET/Framework64/v4.0.30319/csc.exe")
        return csc if csc.is_file() else None
    mcs = shutil.which("mcs")
    return Path(mcs).absolute() if mcs else None


@file_errors()
def compile_dll(name: str, sources: Mapping[str, bytes], game: Game | None, compiler: Path | None) -> bytes:
    """The same sources, game and compiler give the same bytes."""
    assemblies = _assemblies(game)
    if compiler is None:
        remedy = "Install .NET Framework 4.8." if sys.platform == "win32" else "Install Mono (in Debian, mono-devel)."
        raise RacekitError("No C# compiler was found.", remedy)
    # Compilers split a path at , and ; even in quotes. With copies in the working folder, none is given a path.
    with tempfile.TemporaryDirectory(prefix="racekit-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        for file, text in sources.items():
            (folder / file).write_bytes(text)
        for assembly in assemblies:
            shutil.copyfile(assembly, folder / assembly.name)
        _run(command_line(compiler, name, sources, [assembly.name for assembly in assemblies]), folder, folder / name)
        return repeatable((folder / name).read_bytes())


def command_line(compiler: Path, output: str, sources: Iterable[str], references: Iterable[str]) -> list[str]:
    options = ["nologo", "target:library", "optimize+", "platform:x64", "langversion:5", "utf8output", f"out:{output}"]
    is_csc = compiler.suffix.lower() == ".exe"
    # The game is built on .NET Standard. Each compiler seeks a reference in its own libraries' folder too.
    libraries = compiler.parent if is_csc else compiler.resolve().parents[1] / "lib/mono/4.5"
    standard = "netstandard.dll" if is_csc else "Facades/netstandard.dll"
    options += [f"reference:{name}" for name in (*references, *[standard] * (libraries / standard).is_file())]
    return [str(compiler), *(("/" if is_csc else "-") + option for option in options), *sources]


def _assemblies(game: Game | None) -> list[Path]:
    if game is None:
        raise RacekitError("It is compiled against the game, which was not found.", "Name the game with --game.")
    folder = client_folder(game) or game.folder / "bin" / CLIENT_FOLDERS[0]
    found = {}
    for name in (*_NEEDED, *_NAMED_BY_THOSE):
        file = f"TaleWorlds.{name}.dll"
        found[name] = find_path(folder, file)
        note_input(found[name] or folder / file)
    if absent := [f"TaleWorlds.{name}.dll" for name in _NEEDED if not found[name]]:
        raise RacekitError(
            f"The game's bin/{folder.name} lacks {listed(absent, 2)}.", "Let the store verify the game's files."
        )
    return [path for path in found.values() if path]


def _run(words: list[str], folder: Path, output: Path) -> None:
    name = Path(words[0]).name
    try:
        done = subprocess.run(
            words,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_LONGEST_WAIT,
        )
    except subprocess.TimeoutExpired:
        raise RacekitError(
            f"{name} did not end in {_LONGEST_WAIT} s.", "See whether an antivirus program blocks it."
        ) from None
    if done.returncode == 0 and output.is_file():
        return
    lines = [line.strip() for line in (done.stdout + done.stderr).splitlines() if line.strip()]
    errors = [line for line in lines if "error CS" in line]
    said = " ".join((errors or lines)[:_MOST_ERRORS_SHOWN]) or f"it ended with the code {done.returncode}."
    if "netstandard" in said:
        remedy = "Install .NET Framework 4.8 or, with Mono, its class libraries (in Debian, mono-devel)."
    elif errors:
        remedy = "This version of the game may differ from those that racekit knows. Report this message."
    else:
        remedy = f"Check that {words[0]} can be run."
    raise RacekitError(f"{name} failed: {said}", remedy)
