"""A module to preview, and what its page holds."""

import json
from dataclasses import replace

import numpy as np
from lxml import html

from rig.clip import Clip
from rig.colour import encode_texture
from rig.formats.files import encode_model
from rig.human import HUMAN
from rig.mesh import Material
from tests.support import motions
from tests.support.game import make_game
from tests.support.garments import helmet, worn
from tests.support.packages import sheet, write_package
from tests.support.races import write_race
from tests.support.rigs import make_rig
from tpactool import kinds
from tpactool.animations import clip_item, master_item
from tpactool.bodies import body_items
from tpactool.formats.clip import ClipRecord
from tpactool.meshes import MeshPart

NAME = '</script><b>Grúm & "Sons"</b>'
HOP = 0.13  # metres, at the written size
_GRUM = f"""name = '{NAME}'
body = {{ model = "body.glb", layout = "parts", height = 3 }}
output.module = "horde"
monster.hit_points = 321
armour.worn = false
armour.pieces = [{{ file = "helmet.glb", id = "grum_helm", name = "Helm", slot = "Head", covers = ["head"] }}]
[[troops]]
id = "grum_guard"
name = "Guard"
outfits = [{{ Head = "grum_helm", Item0 = "short_sword" }}, {{ Item0 = "ash_bow" }}]
"""


def read_scene(page):
    return json.loads(html.parse(page, html.HTMLParser(huge_tree=True)).find(".//script[@id='scene']").text)


def subject(scene, label):
    return next(one for one in scene["subjects"] if one["label"] == label)


def blue_checks():
    pixels = np.zeros((64, 64, 3), dtype=np.uint8)
    pixels[..., 2] = 255 * ((np.indices((64, 64)) // 8).sum(axis=0) % 2)
    return encode_texture("checks", pixels)


def write_horde(folder):
    """A game, and two races of one module. Grum is red and in parts. His guard has a blue helmet and a green sword.

    Returns the game's folder and Grum's.
    """
    game = make_game(folder / "game")
    blade = sheet(material=Material("green", (0, 1, 0, 1), two_sided=True))
    blade = replace(
        blade, positions=blade.positions * [0.15, 1, 1], bones=blade.bones[:, :0], weights=blade.weights[:, :0]
    )
    raised = Clip.from_root_motion("hop", HUMAN, np.array([HUMAN.rotations] * 3), np.tile([0, 0, HOP], (3, 1)))
    items = body_items("Native", {"short_sword_mesh": [MeshPart(blade)]}, len(HUMAN), lods=False)
    items += [item for clip in (raised, motions.walk("stroll", frames=30)) for item in clip_items("Native", clip)]
    write_package(game / "Modules/Native/AssetPackages/things.tpac", items)

    grum = write_race(folder / "races", "grum", _GRUM)
    body = make_rig()
    body = replace(body, meshes=(replace(body.meshes[0], material=Material("red", (1, 0, 0, 1))),))
    (grum / "body.glb").write_bytes(encode_model(body, ".glb"))
    cap = helmet()
    around = np.arctan2(*cap.positions[:, :2].T) / (2 * np.pi) + 0.5
    material = Material("checks", (1, 1, 1, 1), colour_map=blue_checks())
    cap = replace(cap, uvs=np.column_stack([around, 4 * cap.positions[:, 2]]), material=material)
    (grum / "helmet.glb").write_bytes(encode_model(worn(cap), ".glb"))
    write_race(folder / "races", "elf", 'scale = 0.8\noutput.module = "horde"')
    return game, grum


def clip_items(module, clip, name=None):
    master = master_item(module, f"{name or clip.name}_take", clip, HUMAN, kinds.HUMAN_SKELETON)
    record = ClipRecord(duration=clip.seconds, start=0, end=len(clip) - 1)
    return master, clip_item(module, name or clip.name, record, master, clip, HUMAN)
