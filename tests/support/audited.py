"""A sound race to break: XML modelled on the made-up game's human, and a package with a skeleton, parts and clips."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
from lxml import etree

from physics.biped import BIPED
from rig.clip import Clip
from rig.human import HUMAN
from rig.mesh import Material, Mesh, Morph
from rig.rotations import about, multiply
from rig.skeleton import Skeleton
from tests.support.game import make_module
from tests.support.packages import module_files
from tpactool import kinds
from tpactool.animations import clip_item, master_item
from tpactool.formats.clip import ClipRecord, Usage
from tpactool.guids import stable_guid
from tpactool.materials import material_items
from tpactool.meshes import MeshPart, metamesh_item
from tpactool.package import Package, package_chunks
from tpactool.skeletons import skeleton_item

SKINS, SETS, MONSTERS, TROOPS, FACES = (
    f"ModuleData/{name}.xml" for name in ("skins", "action_sets", "monsters", "troops", "body_properties")
)
PROJECT, MANIFEST = "ModuleData/project.mbproj", "SubModule.xml"
KEY = "0123456789ABCDEF" * 8
_TROOPS = """<NPCCharacters>
  <NPCCharacter id="orc_grunt" name="Grunt" race="orc" level="6" occupation="Soldier" culture="Culture.empire">
    <face><face_key_template value="BodyProperty.orc_face"/></face>
    <Equipments><EquipmentRoster><equipment slot="Body" id="Item.wool_tunic"/></EquipmentRoster></Equipments>
  </NPCCharacter>
</NPCCharacters>
"""
_FACES = f"""<BodyProperties>
  <BodyProperty id="orc_face"><BodyPropertiesMin age="20" key="{KEY}"/></BodyProperty>
</BodyProperties>
"""
_ITEMS = """<Items><Item id="orc_cap" name="Cap" mesh="orc_feet" Type="HeadArmor">
  <ItemComponent><Armor hair_cover_type="type4" beard_cover_type="type1"/></ItemComponent>
</Item></Items>
"""
_SLOTS = {
    "body_meta_mesh": "orc_body",
    "legs_mesh": "orc_feet",
    "hands_mesh": "orc_hands",
    "face_meta_mesh": "orc_head",
}
_CLIPS = {"act_walk_forward_unarmed": "orc_walk", "act_release_overswing_1h": "orc_swing", "act_cheer_1": "orc_cheer"}
STRIDE = 1.0


class Orc:
    """The module's files as text, and its items. Change them, then `write`."""

    def __init__(self, game, assets=False):
        self.files = dict(_files(game, assets))
        self.items = {item.name: item for item in orc_items()} if assets else {}
        self.sources = None  # A list gives the Kit's layout.
        self.depends = ("Native", "SandBoxCore")
        self.after = []  # What to do to the written folder.

    def sub(self, path, old, new, count=1):
        """Replace a pattern in a file, which may be one that `write` makes."""

        def replaced(text):
            assert re.search(old, text, re.DOTALL), f"{path} has no {old}"
            return re.sub(old, new, text, count=count, flags=re.DOTALL)

        if path in self.files:
            self.files[path] = replaced(self.files[path])
        else:
            self.after.append(lambda folder: (folder / path).write_text(replaced((folder / path).read_text())))

    def change(self, name, layout, edit=None, owner=None, **fields):
        """Rewrite an item's record, or one of its segments."""
        item = self.items[name]
        record = layout.of(item, owner)
        record = replace(edit(record) if edit else record, **fields)
        if layout.DATA:
            self.items[name] = item.with_segment(record.segment(item.segment(layout.DATA, owner).owner))
        else:
            self.items[name] = item.with_metadata(record.build())

    def drop(self, name, kind):
        item = self.items[name]
        self.items[name] = replace(item, segments=tuple(s for s in item.segments if s.kind != kind))

    def write(self, folder):
        if self.sources is None:
            package = Package.of(b"0" * 16, self.items.values())
            packages = {"AssetPackages/Orcs.tpac": b"".join(package_chunks(package))} if self.items else {}
        else:
            packages = module_files("Orcs", self.items.values(), editor_sources=self.sources)
        make_module(folder, self.files | packages, depends=self.depends)
        for step in self.after:
            step(folder)
        return folder


@cache
def _files(game, assets):
    def native(name):
        return etree.parse(game / "Modules/Native/ModuleData" / name, etree.XMLParser(remove_blank_text=True)).getroot()

    skins, monsters, sets = native("skins.xml"), native("monsters.xml"), native("action_sets.xml")
    monsters.remove(monsters.find("Monster[@id='horse']"))
    sets.remove(sets.find("action_set[@id='as_horse']"))
    monsters[0].set("standing_eye_height", "1.75")
    if assets:
        for skin in skins.iter("skin"):
            skin.attrib.update(_SLOTS)
            skin.find("*/eyebrow_mesh").attrib.clear()
            skin.find("*/skin_color_gradient_point").set("point", "1, 1, 1")
        for row in sets[0]:
            row.set("animation", _CLIPS.get(row.get("type"), row.get("animation")))

    def text(root):
        renamed = etree.tostring(root, encoding="unicode", pretty_print=True)
        renamed = re.sub(r'((?: id|base_monster|_set)="(?:as_)?)human', r"\1orc", renamed)
        return renamed.replace("human_skeleton", "orc_skeleton") if assets else renamed

    files = {SKINS: text(skins), SETS: text(sets), MONSTERS: text(monsters), TROOPS: _TROOPS, FACES: _FACES}
    helmeted = _TROOPS.replace("</EquipmentRoster>", '<equipment slot="Head" id="Item.orc_cap"/></EquipmentRoster>')
    return files | ({TROOPS: helmeted, "ModuleData/items.xml": _ITEMS} if assets else {})


def box_mesh(bones, frames=0):
    """A small box in the middle of each bone's hit capsule."""
    corners = 0.02 * np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    faces, numbers = np.vstack([quads[:, :3], quads[:, [0, 2, 3]]]), HUMAN.indices(bones)
    middles = [HUMAN.rest.positions[n] + HUMAN.rest.axes[n] @ BIPED.physics.bones[n].hit.ends.mean(0) for n in numbers]
    positions = np.concatenate([middle + corners for middle in middles])
    return Mesh(
        name="boxes",
        positions=positions,
        normals=np.tile(corners / np.linalg.norm(corners[0]), (len(bones), 1)),
        uvs=positions[:, :2],
        triangles=np.concatenate([faces + 8 * place for place in range(len(bones))]),
        bones=np.repeat(numbers, 8)[:, None],
        weights=np.ones((len(positions), 1)),
        material=Material("skin"),
        morphs=tuple(Morph(str(frame), np.zeros_like(positions)) for frame in range(frames)),
    )


def metamesh(name, *meshes, tags=()):
    material = stable_guid("Orcs", kinds.MATERIAL, "orc_skin")
    return metamesh_item("Orcs", name, [MeshPart(mesh, material, tags=tags) for mesh in meshes], len(HUMAN))


def walk(stride=STRIDE, frames=31):
    """Stiff legs that swing evenly, so that the one going backward covers half the stride."""
    hip_height = HUMAN.position("l_thigh")[2] - HUMAN.position("l_foot")[2]
    phase = np.linspace(0, 1, frames)
    rotations = np.repeat(HUMAN.rotations[None], frames, axis=0)
    for side, offset in (("l", 0), ("r", 0.5)):
        thigh, calf = HUMAN.indices([f"{side}_thigh", f"{side}_calf"])
        progress = (phase + offset) % 1
        angle = np.arcsin(stride * (abs(progress - 0.5) - 0.25) / hip_height)
        bend = -1.2 * np.maximum(0, -np.sin(2 * np.pi * progress))
        for bone, turn in ((thigh, angle - bend / 2), (calf, bend)):
            rotations[:, bone] = multiply(HUMAN.rotations[bone], about(HUMAN.rest.axes[bone][0], turn))
    return Clip.from_root_motion("walk", HUMAN, rotations, np.zeros((frames, 3)))


def clip_items(name, clip, module="Orcs", **settings):
    master = master_item(module, f"{name}_master", clip, HUMAN, stable_guid(module, kinds.SKELETON, "orc_skeleton"))
    record = ClipRecord(duration=1, start=0, end=len(clip) - 1, **settings)
    return [master, clip_item(module, name, record, master, clip, HUMAN)]


def gait_usage(distance=STRIDE):
    return (Usage(kind="bip_mov_ik", values=(distance, 0.74, 0.24, 0.19, 0.17, 0.1, 0.63)),)


@cache
def orc_items():
    limbs = [f"{side}_{bone}" for side in "lr" for bone in ("thigh", "calf", "upperarm_twist", "foretwist")]
    still = walk(0.0, 3)
    return (
        skeleton_item("Orcs", "orc_skeleton", HUMAN, BIPED.physics),
        metamesh("orc_body", box_mesh(["pelvis", "spine2", *limbs])),
        metamesh("orc_feet", box_mesh(["l_foot", "r_foot"])),
        metamesh("orc_hands", box_mesh(["l_hand", "r_hand"], 26)),
        metamesh("orc_head", box_mesh(["head", "neck"], 101)),
        *material_items("Orcs", {"orc_skin": Material("skin")}),
        *clip_items("orc_walk", walk(), usages=gait_usage()),
        *clip_items("orc_swing", still, blends_with_animation="orc_swing", combat_parameter="1h_up"),
        *clip_items("orc_cheer", still, flags=("cyclic",), priority=64),
    )


def with_bone(skeleton, name, parent):
    """One more bone, last in the order, 5 cm behind its parent."""
    return Skeleton(
        (*skeleton.names, name),
        np.append(skeleton.parents, skeleton.index(parent)),
        np.vstack([skeleton.rotations, [1, 0, 0, 0]]),
        np.vstack([skeleton.origins, [0, -0.05, 0]]),
    )
