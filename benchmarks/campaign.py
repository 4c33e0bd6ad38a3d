"""What turning a culture adds to a build: python -m benchmarks.campaign [CULTURE]

The install is the real XML with a made-up mesh for each armour item: four levels of detail, and a woman's cut where the
item has one.
"""

import os
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import racekit
from benchmarks.models import with_triangles
from race_xml.campaign.wardrobe import armour_to_refit
from race_xml.game import open_game
from race_xml.spec import CampaignSpec, RaceSpec
from racekit.native import preset_body
from tests.support import garments
from tests.support.packages import write_package
from tests.support.real_data import GAME
from tpactool import kinds
from tpactool.guids import stable_guid
from tpactool.materials import material_items
from tpactool.meshes import MeshPart, metamesh_item

TRIANGLES = {"Body": 9000, "Head": 4000, "Cape": 4000, "Leg": 2500, "Gloves": 2500}
LEVELS = (1, 0.5, 0.25, 0.1)


def shapes():
    skin = garments.second_skin("gloves", 0.5, 1.53, reach=2)
    return {
        "Body": garments.second_skin("coat", 0.5, 1.53),
        "Head": garments.helmet(),
        "Cape": garments.second_skin("cape", 1.2, 1.55, gap=0.04),
        "Leg": garments.boots(),
        "Gloves": skin.part((abs(skin.positions[:, 0]) > 0.45)[skin.triangles].all(axis=1)),
    }


def add_meshes(game, items):
    levels = {
        slot: [with_triangles([mesh], round(TRIANGLES[slot] * share))[0] for share in LEVELS]
        for slot, mesh in shapes().items()
    }
    cuts = {item.mesh: item.slot for item in items}
    cuts |= {f"{item.mesh}_converted": item.slot for item in items if item.slot == "Body" and item.gender_variations}
    cloth, bones = stable_guid("Native", kinds.MATERIAL, "cloth"), len(preset_body().skeleton)

    def made(number, name, slot):
        apart = (replace(mesh, positions=mesh.positions + 1e-5 * number * mesh.normals) for mesh in levels[slot])
        return metamesh_item("Native", name, [MeshPart(mesh, cloth, lod=lod) for lod, mesh in enumerate(apart)], bones)

    meshes = [made(number, *cut) for number, cut in enumerate(cuts.items())]
    write_package(
        game / "Modules/Native/AssetPackages/armour.tpac",
        [*material_items("Native", {"cloth": garments.CLOTH}), *meshes],
    )
    return len(meshes), sum(len(mesh.positions) for slot in cuts.values() for mesh in levels[slot])


def build(label, folder, game, **keys):
    recipe = racekit.Recipe("orc", body=racekit.BodyRecipe("orc", layout="parts"), **keys)
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    result = racekit.build_race(recipe, parent=folder / label, game=game)
    figures = f"{time.perf_counter() - wall:6.1f} s, {sum(os.times()[:4]) - cpu:6.1f} s of CPU"
    print(f"{label:20}{figures}, {len(result.races[0].armour)} refitted, {len(result.audit.findings)} findings")


def main(folder, culture="empire"):
    game, turned = Path(shutil.copytree(GAME, folder / "game")), racekit.CampaignRecipe(cultures=(culture,))
    build("warming up", folder, game)
    build("no culture", folder, game)
    build("no refits", folder, game, campaign=turned, armour=racekit.ArmourRecipe(worn=False))
    items = armour_to_refit(RaceSpec("orc", campaign=CampaignSpec((culture,))), open_game(game))
    print("{} items, {} meshes, {:,} vertices".format(len(items), *add_meshes(game, items)), flush=True)
    build("whole wardrobe", folder, game, campaign=turned)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
