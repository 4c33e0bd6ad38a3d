"""Real human armour on built races: python -m benchmarks.refit [quality | hair] [RACE...]

`quality` measures the written pieces against the body without its hair, beside plain bone scaling. A figure past its
limit has a star. The stand-off is at the body's human size; `by helmet` divides it by a helmet's own scale instead,
since a large head needs a large helmet.

`hair` builds presets in both layouts, and measures each delivered style: how much of its hair shows through each
helmet, and how much of its beard each garment covers.
"""

import re
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np

import racekit
from armour.bare_body import without_hair
from armour.bind import on_human_bones
from armour.clipping import ClippingMeter
from armour.pieces import MeshName, worn_on
from armour.refit import refit_meshes
from armour.target import Fitting
from racekit.api.refit import refit_armour
from racekit.inputs.armour import PieceLoader
from racekit.native import preset_body
from racekit.steps.body import written_bodies
from rig.body import Body
from rig.formats.files import read_model
from rig.geometry.surface import weld
from rig.human import HUMAN
from rig.skeleton import Pose
from tests.support.garments import scaled_by_bones
from tests.support.human_motion import played
from tests.support.packages import human_masters
from tests.support.races import write_race
from tests.support.real_data import DATA, rig_file
from tests.support.showing import beard_sunk, hair_through
from tpactool import kinds
from tpactool.bodies import read_body
from tpactool.index import AssetIndex
from tpactool.meshes import read_meshes

MODS = [DATA / "corpus" / name for name in ("Samblues+eng-modpack-mp", "YiGu-Studio+SongDynastyArmor")]
RACES = {"dwarf": 4, "orc": 4, "hill_troll": 4, "Orc.gltf": 10}  # with the most that may clip in motion, in %
MOST_AT_REST, MOST_STAND_OFF = 0.5, 1.25
_ABOVE_THE_WAIST = re.compile(r"(?!clo_).*(armour|helm|tabard|cape).*|1|xj")
EVERY = 3  # frames of the masters
MOST = 2000  # vertices of a piece, in motion


def make_race(folder, body):
    race = write_race(folder, "race", f'[body]\nmodel = "{rig_file(body).as_posix() if "." in body else "body.toml"}"')
    (race / "body.toml").write_text(f'preset = "{body}"\n')
    return race


def gauge_of(body):
    poses = [played(clip, body.skeleton)[::EVERY] for clip in human_masters()]
    return ClippingMeter(
        body, Pose(np.concatenate([p.axes for p in poses]), np.concatenate([p.positions for p in poses]))
    )


def read_piece(path, refitted=None):
    """A source, or the man's cut of the piece with the name `refitted`."""
    if Path(path).suffix != ".tpac":
        body = read_model(Path(path)).body
        his = (mesh for mesh in body.meshes if not MeshName.of(mesh.name).variant)
        return Body(HUMAN, tuple(his) if refitted else on_human_bones(body))
    index = AssetIndex.of_packages([Path(path)])
    entry = index.find(kinds.METAMESH, refitted) if refitted else index.of_kind(kinds.METAMESH)[0]
    return Body(HUMAN, tuple(part.mesh for part in read_meshes(index.load(entry))))


def real_armour():
    packages = (path for mod in MODS for path in sorted(mod.glob("Assets/**/*_geo.tpac")))
    return [*packages, *MODS[0].glob("Assets/**/*.fbx"), *MODS[0].rglob("noble_pauldron_with_cape.fbx")]


def hair(folder, races):
    loader = PieceLoader()
    for path in real_armour():
        loader.add_file(path)
    on_top = {str(piece.file): None for piece in loader.pieces if _ABOVE_THE_WAIST.fullmatch(piece.name.lower())}
    armour = racekit.ArmourRecipe(files=tuple(on_top))
    for preset, layout in product(races or ("dwarf", "orc", "elf"), ("parts", "whole")):
        recipe = racekit.Recipe("race", body=racekit.BodyRecipe(preset, layout=layout), armour=armour)
        built = racekit.build_race(recipe, parent=folder / f"{preset}_{layout}")
        index, worn = AssetIndex.of_modules([built.module]), written_bodies(recipe)[0].body
        styles = {
            kind: [
                read_body(index, HUMAN, [entry.name]).meshes
                for entry in index.of_kind(kinds.METAMESH)
                if re.fullmatch(rf"race_{kind}_\d+{form}", entry.name)
            ]
            or list(filter(None, [[mesh for mesh in worn.meshes if mesh.kind == kind]]))
            for kind, form in (("hair", "_covered"), ("beard", ""))
        }
        print(f"\n{preset}, {layout}: % of each style")
        for report in built.races[0].armour:
            piece = read_body(index, HUMAN, [report.name])
            kind, measure = ("hair", hair_through) if worn_on(piece) == "Head" else ("beard", beard_sunk)
            shares = [measure(style, piece.meshes, without_hair(worn)) for style in styles[kind]]
            print(f"{report.name[5:]:32}{kind:6}", *(f"{100 * share:5.1f}" for share in shares), flush=True)


def quality(folder, races):
    human = gauge_of(without_hair(preset_body()))
    for name in races or RACES:
        race = make_race(folder / name, name)
        body = written_bodies(racekit.load_recipe(race))[0].body
        meter = gauge_of(without_hair(body))
        fitting = Fitting.of(without_hair(preset_body()), without_hair(body, shows_under_helmets=True), fists=True)
        result = refit_armour(real_armour(), race)
        print(f"\n{name:34} rest %  motion % stand-off lowest mm by helmet  seam mm | plain bone scaling")
        for piece, file in zip(result.pieces, result.files, strict=False):
            before, after = read_piece(piece.source), read_piece(file, piece.name)
            had = human.stand_off(before, MOST)
            found = meter.measure(after, MOST)
            plain = meter.measure(Body(HUMAN, scaled_by_bones(before.meshes, fitting).meshes), MOST)
            ours, theirs = (figures(each, fitting.size * had, RACES[name]) for each in (found, plain))
            by_helmet = found.stand_off / refit_meshes(before.meshes, fitting).scale / had
            seam = 1000 * widest_seam(before, after)
            print(f"{piece.name[5:]:31} {ours} {by_helmet:9.2f} {seam:8.3f} | {theirs}", flush=True)


def figures(found, stand_off, most_in_motion):
    marked = (
        (100 * found.at_rest, 100 * found.at_rest >= MOST_AT_REST),
        (100 * found.in_motion, 100 * found.in_motion >= most_in_motion),
        (found.stand_off / stand_off, found.stand_off / stand_off > MOST_STAND_OFF),
        (1000 * found.lowest, found.lowest < -1e-6),
    )
    return "".join(f"{figure:9.2f}{'*' if missed else ' '}" for figure, missed in marked)


def widest_seam(before, after):
    """By the triangles' corners, since a writer may put the vertices in another order."""
    first, point_of = weld(before.positions[before.triangles.ravel()])
    corners = np.hstack([after.positions, after.weights])[after.triangles.ravel()]
    return np.abs(corners - corners[first][point_of]).max()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure, *races = sys.argv[1:] or ["quality"]
        {"quality": quality, "hair": hair}[measure](Path(scratch), races)
