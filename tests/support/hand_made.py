"""Race mods as people make them: XML copied from the human's and edited, and packages with any skeleton."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
from lxml import etree
from lxml.builder import E

import racekit
from morphs import cut_body, unkeyed
from physics import BIPED
from race_xml import load_document, load_order, open_game, read_module
from rig import Body, Physics, Pose, Skeleton
from rig.human import HUMAN
from rig.names import plain_bone_name
from tests.support.game import make_module
from tests.support.packages import write_module
from tpactool import MeshPart, body_items, skeleton_item

SLOTS = {"body": "body_meta_mesh", "feet": "legs_mesh", "hands": "hands_mesh", "head": "face_meta_mesh"}


def native(game, stem):
    return etree.parse(game / "Modules" / "Native" / "ModuleData" / f"{stem}.xml").getroot()


def make_race_mod(folder, game, race, body, parts=None, standalone=True, more=(), files=None):
    """One skin, one Monster and one action set, as in a multiplayer mod. `parts` gives each slot's meshes."""
    if parts is None:
        parts = {
            part: unkeyed(body, triangles) for part, triangles in cut_body(_on_human_names(body)).triangles.items()
        }
    skeleton = "human_skeleton" if body.skeleton is HUMAN else f"{race}_skeleton"
    skin = deepcopy(native(game, "skins").find("race[@id='human']/skin"))
    skin.attrib.update({slot: f"{race}_{part}" for part, slot in SLOTS.items()})
    skin.attrib.update({"skeleton": skeleton, "min_scale": "1.2", "body_meta_mesh_shoulders": f"{race}_body"})
    for name in ("deform_keys", "constraints"):
        skin.find(name).clear()
    monster = deepcopy(native(game, "monsters").find("Monster[@id='human']"))
    monster.attrib.update({"id": race, "hit_points": "150"})
    sets = []
    if standalone:
        sets = [deepcopy(native(game, "action_sets").find("action_set[@id='as_human_warrior']"))]
        sets[0].attrib.update({"id": f"as_{race}_warrior", "skeleton": skeleton})
        monster.set("action_set", f"as_{race}_warrior")
        del monster.attrib["female_action_set"]
    documents = {
        "ModuleData/skins.xml": E.skins(E.race(skin, id=race)),
        "ModuleData/monsters.xml": E.Monsters(monster),
        "ModuleData/action_sets.xml": E.action_sets(*sets),
    }
    make_module(folder, documents | (files or {}))
    meshes = {f"{race}_{part}": [MeshPart(replace(m, morphs=())) for m in own] for part, own in parts.items()}
    items = [*body_items(folder.name, meshes, len(body.skeleton), lods=False, prefix=race), *more]
    if body.skeleton is not HUMAN:
        physics = BIPED.physics if body.skeleton.names == HUMAN.names else Physics((), ())
        items.append(skeleton_item(folder.name, skeleton, body.skeleton, physics))
    return write_module(folder, items)


def _on_human_names(body):
    return Body(replace(body.skeleton, names=tuple(map(plain_bone_name, body.skeleton.names))), body.meshes)


def with_other_axes(body):
    """Y along each bone, as Blender has it."""
    rest, turn = body.skeleton.rest, np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])
    return Body(Skeleton.from_pose(HUMAN.names, HUMAN.parents, Pose(rest.axes @ turn, rest.positions)), body.meshes)


def with_root_first(body):
    """A root bone on the ground, and the spine before the legs."""
    old = body.skeleton
    order = np.array([0, *range(9, len(old)), *range(1, 9)])
    place = np.argsort(order) + 1
    parents = np.array([-1, *(place[parent] if parent >= 0 else 0 for parent in old.parents[order])])
    rest = Pose(np.vstack([[np.eye(3)], old.rest.axes[order]]), np.vstack([np.zeros(3), old.rest.positions[order]]))
    skeleton = Skeleton.from_pose(("root", *(old.names[bone] for bone in order)), parents, rest)
    return Body(skeleton, tuple(replace(mesh, bones=place[mesh.bones]) for mesh in body.meshes))


def edit(file, change):
    root = etree.parse(file).getroot()
    change(root)
    file.write_bytes(etree.tostring(root))


def add_on(module, game, text, race="dwarf", top=""):
    folder = racekit.adopt_race(module, race, game=game, force=True).recipe.parent
    recipe = folder / "race.toml"
    recipe.write_text(f"{top}\n{recipe.read_text().partition('[monster]')[0]}{text}\n")
    return racekit.build_race(folder, game=game)


def loaded(game, xml_id, *folders):
    game = open_game(game)
    document = load_document(game, load_order(game, [*game.official_modules, *map(read_module, folders)]), xml_id)
    assert not document.problems
    return document.root
