"""How long `racekit audit` takes: on Alliance, and on installs of growing size.

Run it as `python -m benchmarks.auditing` from the project's root. It needs the real test data.
"""

import shutil
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

from benchmarks.packages import ASSETS, PACKAGES, write_packages
from racekit.api.building import build_race
from tests.support.real_data import DATA, GAME, rig_file

RACES = 10


def time_audit(label: str, *words: object) -> None:
    command = [sys.executable, "-m", "racekit", "audit", *map(str, words)]
    best = min(timeit.repeat(lambda: subprocess.run(command, stdout=subprocess.DEVNULL), number=1, repeat=5))
    print(f"{label}: {best:.2f} s")


def install_races(game: Path, scratch: Path, numbers: range) -> None:
    for name in (f"race{number}" for number in numbers):
        (scratch / name).mkdir()
        recipe = f'id = "{name}"\n[body]\nmodel = "{rig_file("human-male.glb").as_posix()}"\n'
        (scratch / name / "race.toml").write_text(recipe, encoding="utf-8")
        shutil.copytree(build_race(scratch / name, game=GAME).module, game / "Modules" / name)


def main() -> None:
    time_audit("Alliance", DATA / "mods/Alliance", "--game", GAME)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        game = shutil.copytree(GAME, scratch / "game", copy_function=shutil.copyfile)
        for folder in (game / "Modules", game / "Modules/Native"):
            folder.chmod(0o755)
        write_packages(scratch)
        (scratch / "many").rename(game / "Modules/Native/AssetPackages")
        for numbers in (range(RACES), range(RACES, 2 * RACES)):
            install_races(game, scratch, numbers)
            label = f"{ASSETS:,} assets in {PACKAGES} packages, and {numbers.stop} races"
            time_audit(label, "--game", game)


if __name__ == "__main__":
    main()
