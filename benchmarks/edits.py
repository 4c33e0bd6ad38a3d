"""What an edit costs: python -m benchmarks.edits [--release CLONE] [BODY...]

The race is a real body in parts, with the human's converted clips, a clip of its own and eight real pieces of armour.
With --release, the racekit in that folder builds it too. That one does all again for any edit, so one build counts.
Each figure is the best of three runs.
"""

import os
import shutil
import sys
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path

import click
import numpy as np
from PIL import Image

from benchmarks import models
from benchmarks.inputs import Inputs, copy_folder, real
from benchmarks.measuring import run
from rig import Body
from rig.formats import read_model, write_model
from tests.support.real_data import DATA
from tests.support.rigs import make_rig

_ARMOUR = DATA / "corpus/Samblues+eng-modpack-mp/AssetSources/ENG"
_PIECES = "Archer_Armour Ceremony_Legs Inf_Armour Inf_Helm KingCeremony_Armour Mail_Gloves Mail_KGGloves Officer_Armour"
_RECIPE = """id = "race"
[body]
model = "body/{model}"
layout = "parts"
[monster]
hit_points = 100
[clips]
files = ["clips.glb"]
human_set = "retarget"
[armour]
files = ["armour/*.fbx"]
[[troops]]
id = "race_guard"
name = "Guard"
level = 10
"""
_RUNS = 3
_CALL = "import time, racekit; t = time.perf_counter(); racekit.build_race('race'); print(time.perf_counter() - t)"


def make_race(race, body):
    copy_folder(real(DATA / "bodies" / body), race / "body")
    (race / "armour").mkdir()
    for piece in _PIECES.split():
        shutil.copyfile(_ARMOUR / f"England_{piece}.fbx", race / "armour" / f"{piece}.fbx")
    edit_clip(race, 0)
    model = next(file.name for file in (race / "body").iterdir() if file.suffix in (".gltf", ".fbx"))
    (race / "race.toml").write_text(_RECIPE.format(model=model))


def edit_recipe(key):
    def edit(race, number):
        lines = (race / "race.toml").read_text().splitlines()
        lines = [f"{key} = {20 + number}" if line.startswith(key) else line for line in lines]
        (race / "race.toml").write_text("\n".join(lines))

    return edit


def edit_texture(race, number):
    file = max((race / "body").rglob("*.png"), key=lambda file: "color" in file.name.lower())
    image = Image.open(file).convert("RGBA")
    image.paste((number, 0, 0, 255), (0, 0, 16, 16))
    image.save(file)


def edit_clip(race, number):
    write_model(race / "clips.glb", make_rig("bannerlord"), models.clips(1, number))


def edit_piece(race, number):
    body = read_model(_ARMOUR / "England_Inf_Armour.fbx").body
    moved = (mesh.transformed(np.eye(3), np.array([0, number / 1e4, 0])) for mesh in body.meshes)
    write_model(race / "armour/Inf_Armour.fbx", Body(body.skeleton, tuple(moved)), force=True)


EDITS = {
    "`[monster]`": edit_recipe("hit_points"),
    "A troop": edit_recipe("level"),
    "A texture": edit_texture,
    "A clip": edit_clip,
    "A piece": edit_piece,
}


def build(folder, code, by_call=False):
    os.environ["PYTHONPATH"] = str(code)
    result = run([sys.executable, *(["-c", _CALL] if by_call else ["-m", "racekit", "build", "race"])], folder)
    if result.code not in (0, 1):
        raise click.ClickException(result.output)
    return float(result.output.split()[-1]) if by_call else result.seconds


def cold(folder, body, code, by_call=False):
    shutil.rmtree(folder, ignore_errors=True)
    make_race(folder / "race", body)
    return build(folder, code, by_call)


@click.command()
@click.argument("bodies", nargs=-1)
@click.option("--release", type=Path, help="A clone of an earlier racekit, to run side by side.")
@click.option("--inputs", type=Path, help="Keep the made inputs here, for the next run.")
def main(bodies, release, inputs):
    """BODIES are folders of the real data's `bodies`."""
    here = Path(__file__).parents[1]
    with tempfile.TemporaryDirectory() as scratch:
        files, work = Inputs((inputs or Path(scratch)).resolve()), Path(scratch) / "work"
        os.environ["BANNERLORD_GAME_DIR"] = str(files.game_with_clips())
        print("| Body | Edit | Command, s | API, s | Speed-up |\n|---|---|--:|--:|--:|")
        for body in bodies or ("q_superhero_f", "sf_blake"):
            before, times = [], defaultdict(lambda: ([], []))
            for turn in range(_RUNS):
                before += [cold(work, body, release.resolve())] if release else []
                for by_call in (False, True):
                    times["From cold"][by_call].append(cold(work, body, here, by_call))
                for (name, edit), by_call in product(EDITS.items(), (False, True)):
                    edit(work / "race", 1 + 2 * turn + by_call)
                    times[name][by_call].append(build(work, here, by_call))
            before = min(before, default=None)
            if before:
                print(f"| `{body}` | The release | {before:.2f} | | |")
            for name, runs in times.items():
                command, call = map(min, runs)
                print(f"| | {name} | {command:.2f} | {call:.2f} | {f'{before / command:.1f}x' if before else ''} |")


if __name__ == "__main__":
    main()
