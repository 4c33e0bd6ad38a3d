"""Adopting a race: python -m benchmarks.adopt [BODY:LAYOUT...]

For each body, a preset or a file, it builds a race with armour, strips the module of its record, and builds an add-on
with the same armour. It prints how far apart the two are. Then it times `racekit adopt` in an install of 40,000 assets.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import racekit
from benchmarks.inputs import copy_folder, listed_items
from rig.formats import write_model
from rig.human import HUMAN
from tests.support import garments
from tests.support.packages import write_package
from tests.support.real_data import GAME
from tpactool import AssetIndex, read_body

BODIES = ("dwarf:whole", "dwarf:parts", "orc:parts", "lizard:whole", "hill_troll:whole")
PIECES = ("shirt", "helmet", "skirt", "boots")
ASSETS, PACKAGES, RUNS = 40_000, 200, 3


def furthest_apart(folder, game, body, layout):
    """In metres, with the stripped module."""
    armour = racekit.ArmourRecipe(worn=False, files=(str(folder.parent / "kit.glb"),))
    recipe = racekit.Recipe("old", body=racekit.BodyRecipe(body, layout=layout), armour=armour)
    theirs = racekit.build_race(recipe, parent=folder, game=game).module
    (theirs / "racekit.json").unlink()
    add_on = racekit.Recipe("new", adopt=racekit.AdoptRecipe(str(theirs), "old"), armour=armour)
    ours = racekit.build_race(add_on, parent=folder, game=game).module
    first, again = (
        read_body(AssetIndex.of_modules([module]), HUMAN, [f"old_{piece}{end}" for piece in PIECES]).positions
        for module, end in ((theirs, ""), (ours, "_2"))
    )
    return float(np.linalg.norm(first - again, axis=1).max()), theirs


def cpu_seconds(command, folder):
    before = os.times()
    subprocess.run([sys.executable, "-m", "racekit", *command], cwd=folder, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main(bodies):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        game = copy_folder(GAME, folder / "game")
        write_model(folder / "kit.glb", garments.worn(*(getattr(garments, piece)() for piece in PIECES)))
        for number, case in enumerate(bodies):
            body, _, layout = case.rpartition(":")
            distance, theirs = furthest_apart(folder / str(number), game, body, layout)
            print(f"{case}: the armour is at most {1000 * distance:.3f} mm apart", flush=True)
        items = listed_items(ASSETS)
        for number in range(PACKAGES):
            write_package(game / f"Modules/Native/AssetPackages/pack{number}.tpac", items[number::PACKAGES])
        shutil.copytree(theirs, game / "Modules" / "old")
        seconds = min(
            cpu_seconds(["adopt", "old", "--game", "game", "-o", "out", "--force"], folder) for _ in range(RUNS)
        )
        print(f"racekit adopt, {ASSETS:,} assets: {seconds:.2f} s of CPU, the least of {RUNS} runs")


if __name__ == "__main__":
    main(sys.argv[1:] or BODIES)
