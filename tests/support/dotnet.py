"""The game's assemblies as stubs, and stand-ins for the compiler."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from distlib.scripts import ScriptMaker, enquote_executable

SOURCES = Path(__file__).parents[1] / "runtime"
ASSEMBLIES = ("Library", "ObjectSystem", "Core", "ScreenSystem", "CampaignSystem", "MountAndBlade")  # in order of need
CLIENT = "bin/Win64_Shipping_Client"

needs_mono = pytest.mark.skipif(not (shutil.which("mcs") and shutil.which("mono")), reason="needs Mono")


def mcs(folder, *words):
    done = subprocess.run(["mcs", "-langversion:5", *map(str, words)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def compile_stand_in(folder, *options):
    """The stubs, and Game.exe that runs on them."""
    folder.mkdir(parents=True)
    references = []
    for name in ASSEMBLIES:
        dll = f"TaleWorlds.{name}.dll"
        mcs(folder, "-target:library", f"-out:{dll}", *options, *references, SOURCES / "stubs" / f"{name}.cs")
        references.append(f"-reference:{dll}")
    mcs(folder, "-out:Game.exe", *options, *references, *sorted((SOURCES / "stand_in").glob("*.cs")))
    return folder


def add_empty_assemblies(game, folder=CLIENT):
    (game / folder).mkdir(parents=True, exist_ok=True)
    for name in ASSEMBLIES:
        (game / folder / f"TaleWorlds.{name}.dll").write_bytes(b"")
    return game


def put_compiler(folder, monkeypatch):
    """A program where racekit looks for the compiler: csc.exe on Windows, else mcs. See `stand_in/compiler.py`."""
    is_windows = sys.platform == "win32"
    home = folder / "Microsoft.NET/Framework64/v4.0.30319" if is_windows else folder / "bin"
    home.mkdir(parents=True, exist_ok=True)
    shutil.copy(SOURCES / "stand_in/compiler.py", home / "stand_in_compiler.py")
    maker = ScriptMaker(None, str(home))
    maker.variants, maker.set_mode, maker.executable = {""}, True, enquote_executable(sys.executable)
    (program,) = maker.make(f"{'csc' if is_windows else 'mcs'} = stand_in_compiler:main")
    monkeypatch.setenv("WINDIR" if is_windows else "PATH", str(folder if is_windows else home))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(home), *sys.path]))
    return Path(program)
