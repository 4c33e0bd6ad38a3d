"""Seeded rigs in more variety than there are files: a family's rig with some of the oddities that real ones have."""

from dataclasses import dataclass, replace

import numpy as np

from rig.arrays import FORWARD, UP
from rig.body import Body
from rig.human import SIDES, arm, leg
from rig.humanoid.bone_map import find_humanoid
from rig.mesh import Material, Mesh
from tests.support.figures import Limb, human_figure, round_rings
from tests.support.rig_edits import renamed
from tests.support.rig_families import EXTRAS, LAYOUTS, appendage

MAIN_ROLES = ("head", *(role for side in SIDES for role in (*leg(side)[:3], *arm(side))))
LANGUAGES = {
    "german": ("Kopf", "Oberschenkel", "Unterschenkel", "Fuß", "Oberarm", "Unterarm", "Hand", "links", "rechts"),
    "french": ("Tête", "Cuisse", "Mollet", "Pied", "Bras", "Avant-bras", "Main", "G", "D"),
    "spanish": ("Cabeza", "Muslo", "Pierna", "Pie", "Brazo", "Antebrazo", "Mano", "izq", "der"),
    "russian": ("Голова", "Бедро", "Голень", "Стопа", "Плечо", "Предплечье", "Кисть", "Л", "П"),
    "chinese": ("头", "大腿", "小腿", "脚", "上臂", "前臂", "手", "左", "右"),
}
_FAMILIES = [family for family in LAYOUTS if family != "bannerlord"]
_PLAIN = ("mixamo", "unreal4", "vrm", "blobber")  # whose limbs are one chain, which the edits below can cut


@dataclass(frozen=True)
class GeneratedRig:
    body: Body
    roles: dict  # main role -> bone number
    props: tuple  # the numbers of the bones that only hold things
    traits: tuple


def _bone(f, role):
    return next((bone for bone in f.bones if bone.role == role), None)


def _remove(f, bones):
    """Their children hang on their parents, and their skin goes to the bone before them."""
    for bone in filter(None, bones):
        f.bones.remove(bone)
        for child in f.bones:
            child.parent = bone.parent if child.parent == bone.name else child.parent


def _cut_at(f, roles):
    """Remove these bones, and all that hang on them."""
    gone = {f.playing(role) for role in roles if _bone(f, role)}
    for bone in f.bones:
        gone |= {bone.name} if bone.parent in gone else set()
    f.bones[:] = [bone for bone in f.bones if bone.name not in gone]


def _insert_before(f, role, name, limb, place, **options):
    child = _bone(f, role)
    f.add(name, child.parent, limb, place, **options)
    f.bones.insert(f.bones.index(child), f.bones.pop())
    child.parent = name


def twists_in_line(f):
    for s in SIDES:
        for number, place in enumerate((0.33, 0.66)):
            _insert_before(f, f"{s}_calf", f"thigh_twist{number}_{s}", f"{s}_leg", place)


def feet_under_ik(f):
    for s in SIDES:
        foot = _bone(f, f"{s}_foot")
        f.helper(f"foot_ik_{s}", f.bones[0].name, foot.position)
        f.bones.insert(f.bones.index(foot), f.bones.pop())
        foot.parent = f"foot_ik_{s}"


def no_neck(f):
    _remove(f, [_bone(f, "neck")])


def two_bones_a_limb(f):
    _cut_at(f, [f"{s}_{part}" for s in SIDES for part in ("foot", "hand")])
    _remove(f, [bone for bone in f.bones if "twist" in bone.name])


def one_bone_a_limb(f):
    _cut_at(f, [line(s)[1] for s in SIDES for line in (leg, arm)])
    _remove(f, [bone for bone in f.bones if "twist" in bone.name])
    for s in SIDES:
        _remove(f, [_bone(f, f"{s}_clavicle")])


def long_tail(f):
    appendage(f, "tail", "pelvis", f.limbs["trunk"].at(0) - 0.1 * FORWARD, [(0, -0.25, 0.04)] * 6, 0.09)


def end_markers(f):
    parents = {bone.parent for bone in f.bones}
    lasts = {bone.limb: bone for bone in sorted(f.bones, key=lambda bone: bone.place) if bone.limb}
    for bone in (bone for bone in lasts.values() if bone.name not in parents):
        f.add(f"{bone.name}_end", bone.name, bone.limb, len(f.limbs[bone.limb].joints) - 1, skin=False)


def hand_slot(f):
    if _bone(f, "r_hand"):
        f.add("handslot_r", f.playing("r_hand"), "r_arm", 3.7, skin=False)


def _mug(body, bone):
    at = body.skeleton.rest.positions[bone]
    tube = Limb(np.array([at - 0.05 * UP, at + 0.07 * UP]), round_rings((0, 0.045), (1, 0.045)), FORWARD)
    points, triangles, _ = tube.tube()
    bones, weights = np.full((len(points), 1), bone), np.ones((len(points), 1))
    return Mesh("Mug", points, points - at, points[:, :2], triangles, bones, weights, Material("tin"), parented=True)


EDITS = {
    edit.__name__: edit
    for edit in (
        twists_in_line,
        feet_under_ik,
        no_neck,
        two_bones_a_limb,
        one_bone_a_limb,
        long_tail,
        hand_slot,
        end_markers,
    )
}


def _names(figure, naming, random):
    names = [bone.name for bone in figure.bones]
    if naming == "stripped":
        return [f"Bone.{number:03}" for number in random.permutation(len(names))]
    if naming == "scrambled":
        return random.permutation(names).tolist()
    if naming == "numbered":  # as Sketchfab writes them
        return [f"{name}_0{number}" for number, name in enumerate(names)]
    if naming in LANGUAGES:
        head, *parts, left, right = LANGUAGES[naming]
        words = dict(
            zip(MAIN_ROLES, [head, *(f"{part}.{side}" for side in (left, right) for part in parts)], strict=True)
        )
        return [words.get(bone.role, f"Os{number}") for number, bone in enumerate(figure.bones)]
    return names


def edited_rig(family="mixamo", edits=(), naming="kept", *, seed=0, shin=1.0, forearm=1.0, **shape):
    """`shin` and `forearm` are factors on their length over the upper segment's. `shape` is as for `human_figure`."""
    usual = {"legs": 1, "arms": 1, "girth": 1, "head": 1, "arms_down": 0, "hunch": 0, "crouch": 0, "digitigrade": False}
    figure = human_figure(**usual | shape)
    for s in SIDES:
        for joints, ratio in ((figure.limbs[f"{s}_leg"].joints, shin), (figure.limbs[f"{s}_arm"].joints[1:], forearm)):
            joints[1] += (1 / (1 + ratio) - 0.5) * (joints[2] - joints[0])
    LAYOUTS[family](figure)
    for edit in edits:
        (EDITS | EXTRAS)[edit](figure)
    body = figure.body()
    props = tuple(number for number, bone in enumerate(figure.bones) if bone.name == "handslot_r")
    body = replace(body, meshes=(*body.meshes, *(_mug(body, bone) for bone in props)))
    names = dict(zip(body.skeleton.names, _names(figure, naming, np.random.default_rng(seed)), strict=True))
    roles = {bone.role: number for number, bone in enumerate(figure.bones) if bone.role in MAIN_ROLES}
    return GeneratedRig(renamed(body, names.get), roles, props, (family, *edits, naming))


def generated_rig(seed, naming=None):
    random = np.random.default_rng(seed)

    def sometimes(chance, *choices):
        return [str(random.choice(choices))] if random.random() < chance else []

    family = str(random.choice([*_FAMILIES, *_PLAIN]))
    edits = [*sometimes(0.3, "long_tail", "tail"), *sometimes(0.4, "wings", "hair", "skirt", "ears", "face")]
    if family in _PLAIN:
        edits += sometimes(0.7, "twists_in_line", "feet_under_ik", "two_bones_a_limb", "one_bone_a_limb")
        edits += sometimes(0.3, "no_neck")
    edits += sometimes(0.3, "hand_slot") + sometimes(0.25, "end_markers")
    shape = {
        "legs": random.uniform(0.35, 1.2),
        "arms": random.uniform(0.6, 1.3),
        "girth": random.uniform(0.8, 1.8),
        "head": random.uniform(0.9, 2.5),
        "arms_down": random.choice([0, 0, 45, 70]),
        "hunch": random.choice([0, 0, 0, 30]),
        "digitigrade": random.random() < 0.12 and "one_bone_a_limb" not in edits,
        "shin": np.exp(random.normal(0, 0.25)),
        "forearm": np.exp(random.normal(0, 0.2)),
    }
    naming = naming or str(random.choice(["kept", "numbered", "stripped", "scrambled", *sometimes(1, *LANGUAGES)]))
    return edited_rig(family, edits, naming, seed=seed, **shape)


def wrong_roles(rig, humanoid=None):
    """The main roles that went to another bone than their own."""
    roles = (humanoid or find_humanoid(rig.body)).roles
    return [role for role in MAIN_ROLES if roles.get(role) != rig.roles.get(role)]
