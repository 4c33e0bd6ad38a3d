"""Where each family of rigs puts its bones on a figure, and the extra parts that a body may have."""

import numpy as np

from rig.arrays import FORWARD, RIGHT, UP
from rig.human import HUMAN, SIDES, TRUNK, arm, arm_twists, grip, leg
from tests.support.figures import SIGN, WORD, Limb, round_rings


def mixamo(f, prefix="mixamorig:"):
    f.trunk(None, *(prefix + name for name in ("Hips", "Spine", "Spine1", "Spine2", "Neck", "Head")))
    f.add(f"{prefix}HeadTop_End", f"{prefix}Head", "trunk", 6, skin=False)
    for s in SIDES:
        p = prefix + WORD[s]
        hand = f.arm(s, f"{prefix}Spine2", f"{p}Shoulder", f"{p}Arm", f"{p}ForeArm", f"{p}Hand")
        f.fingers(s, hand, p + "Hand{}{}", tips=True)
        toe = f.leg(s, f"{prefix}Hips", f"{p}UpLeg", f"{p}Leg", f"{p}Foot", f"{p}ToeBase")
        f.add(f"{p}Toe_End", toe, f"{s}_leg", 4, skin=False)


def bannerlord(f):
    f.add("pelvis", None, "trunk", 0, "pelvis")
    for s in SIDES:
        f.leg(s, "pelvis", *leg(s))
    f.chain("pelvis", "trunk", *((name, place, name) for place, name in enumerate(TRUNK) if place))
    for s in SIDES:
        names = (f"{s}_clavicle", arm(s)[0], arm_twists(s)[0], arm(s)[1], arm_twists(s)[1], arm(s)[2])
        hand = f.chain("spine2", f"{s}_arm", *zip(names, (0, 1, 1.5, 2, 2.5, 3), names, strict=True))
        palm = 0.02 * SIGN[s] * np.cross(FORWARD, HUMAN.rest.axes[HUMAN.index(hand)][:, 0])
        f.add(grip(s), hand, f"{s}_arm", 3.8, grip(s), skin=False, shift=palm)


def _unreal_limbs(f, chest, twists, palms):
    f.helper("ik_foot_root", "root")
    f.helper("ik_hand_gun", f.helper("ik_hand_root", "root"), f.limbs["r_arm"].at(3))
    for s in SIDES:
        hand = f.arm(s, chest, *(f"{name}_{s}" for name in ("clavicle", "upperarm", "lowerarm", "hand")))
        f.fingers(s, hand, "{}_0{}_" + s, palms=palms)
        f.leg(s, "pelvis", *(f"{name}_{s}" for name in ("thigh", "calf", "foot", "ball")))
        f.helper(f"ik_foot_{s}", "ik_foot_root", f.limbs[f"{s}_leg"].at(2))
        f.helper(f"ik_hand_{s}", "ik_hand_gun", f.limbs[f"{s}_arm"].at(3))
        for name, limb, start in (
            ("upperarm", "arm", 1),
            ("lowerarm", "arm", 2),
            ("thigh", "leg", 0),
            ("calf", "leg", 1),
        ):
            for number, place in enumerate(twists, 1):
                f.add(f"{name}_twist_0{number}_{s}", f"{name}_{s}", f"{s}_{limb}", start + place)


def unreal4(f):
    f.trunk(f.helper("root", None), "pelvis", "spine_01", "spine_02", "spine_03", "neck_01", "head")
    _unreal_limbs(f, "spine_03", (0.5,), palms=False)


def unreal5(f):
    spine = [("spine_01", 0.4), ("spine_02", 1, "spine"), ("spine_03", 1.9, "spine1"), ("spine_04", 2.5)]
    above = [("spine_05", 3.1, "spine2"), ("neck_01", 4, "neck"), ("neck_02", 4.5), ("head", 5, "head")]
    f.chain(f.helper("root", None), "trunk", ("pelvis", 0, "pelvis"), *spine, *above)
    _unreal_limbs(f, "spine_05", (0.33, 0.67), palms=True)
    f.helper("interaction", "root")
    f.helper("center_of_mass", "root")
    shifts = {"fwd": 0.05 * FORWARD, "bck": -0.05 * FORWARD, "in": -0.04 * RIGHT, "out": 0.04 * RIGHT}
    for s in SIDES:
        for name, limb, place in (
            ("upperarm", "arm", 1),
            ("lowerarm", "arm", 2),
            ("thigh", "leg", 0),
            ("calf", "leg", 1),
        ):
            hub = f.add(f"{name}_correctiveRoot_{s}", f"{name}_{s}", f"{s}_{limb}", place, skin=False)
            for step, (way, shift) in enumerate(shifts.items(), 1):
                f.add(f"{name}_{way}_{s}", hub, f"{s}_{limb}", place + 0.03 * step, shift=shift * [SIGN[s], 1, 1])
        for way, shift in (("inner", -0.025), ("outer", 0.025)):
            f.add(f"wrist_{way}_{s}", f"hand_{s}", f"{s}_arm", 3.05, shift=shift * UP)
        f.add(f"clavicle_pec_{s}", "spine_05", "trunk", 3.2, skin=False, shift=(0.1 * SIGN[s], 0.1, 0))
        f.add(f"clavicle_scap_{s}", f"clavicle_{s}", f"{s}_arm", 0.6, shift=(0, -0.07, -0.02))
        f.add(f"weapon_{s}", f"hand_{s}", f"{s}_arm", 3.7, skin=False)


def biped(f):
    """The thighs hang on the first spine bone, and the clavicles on the neck."""
    f.add("Bip01", None, "trunk", 0, skin=False)
    f.helper("Bip01 Footsteps", "Bip01")
    f.trunk("Bip01", *(f"Bip01 {name}" for name in ("Pelvis", "Spine", "Spine1", "Spine2", "Neck", "Head")))
    f.add("Bip01 HeadNub", "Bip01 Head", "trunk", 6, skin=False)
    for s in SIDES:
        p = f"Bip01 {s.upper()} "
        hand = f.arm(s, "Bip01 Neck", f"{p}Clavicle", f"{p}UpperArm", f"{p}Forearm", f"{p}Hand")
        f.fingers(s, hand, p + "{}{}", tips=True)
        f.chain(f"{p}UpperArm", f"{s}_arm", (f"{p}ForeTwist", 2.001), (f"{p}ForeTwist1", 2.5))
        for bone in f.bones[-2:]:
            bone.owner = arm(s)[1]
        f.leg(s, "Bip01 Spine", f"{p}Thigh", f"{p}Calf", f"{p}Foot", f"{p}Toe0")


def _rigify_deform(f, hang):
    """Each limb bone is in two halves. `hang` gives the parent of each chain."""
    places = (-0.3, 1, 2, 3, 4, 4.5, 5)
    roles = ("pelvis", "spine", "spine1", "spine2", "neck", None, "head")
    names = ["DEF-spine", *(f"DEF-spine.00{number}" for number in range(1, 7))]
    f.chain(hang("spine", ""), "trunk", *zip(names, places, roles, strict=True))
    for s in SIDES:
        x = s.upper()
        f.add(f"DEF-pelvis.{x}", hang("pelvis", x), "trunk", -0.3, owner="pelvis", skin=False)
        names = [f"DEF-{name}.{x}{half}" for name in ("thigh", "shin") for half in ("", ".001")]
        roles = (leg(s)[0], None, leg(s)[1], None, *leg(s)[2:])
        links = zip([*names, f"DEF-foot.{x}", f"DEF-toe.{x}"], (0, 0.5, 1, 1.5, 2, 3), roles, strict=True)
        f.chain(hang("thigh", x), f"{s}_leg", *links)
        f.add(f"DEF-shoulder.{x}", hang("shoulder", x), f"{s}_arm", 0, f"{s}_clavicle")
        names = [f"DEF-{name}.{x}{half}" for name in ("upper_arm", "forearm") for half in ("", ".001")]
        roles = (arm(s)[0], arm_twists(s)[0], arm(s)[1], arm_twists(s)[1], arm(s)[2])
        links = zip([*names, f"DEF-hand.{x}"], (1, 1.5, 2, 2.5, 3), roles, strict=True)
        f.fingers(s, f.chain(hang("upper_arm", x), f"{s}_arm", *links), "DEF-{}.0{}." + x, palms=True)


def rigify_def(f):
    """Exported with its deform bones only, which leaves each chain loose under the root."""
    f.helper("root", None)
    _rigify_deform(f, lambda part, side: "root")


def rigify_full(f):
    f.add("torso", f.helper("root", None), "trunk", 0.3, skin=False)
    f.chain("torso", "trunk", ("hips", 1), ("MCH-spine", 1), ("tweak_spine", -0.3), ("ORG-spine", -0.3), skin=False)
    above = "torso"
    for number, place in enumerate((1, 2, 3, 4, 4.5, 5), 1):
        above = f.chain(above, "trunk", (f"MCH-spine.00{number}", place), (f"spine_fk.00{number}", place), skin=False)
        f.chain(above, "trunk", (f"tweak_spine.00{number}", place), (f"ORG-spine.00{number}", place), skin=False)
    for s in SIDES:
        x = s.upper()
        f.add(f"ORG-shoulder.{x}", "ORG-spine.003", f"{s}_arm", 0, skin=False)
        for pattern in ("ORG-{}." + x, "{}_fk." + x, "MCH-{}_ik." + x):
            f.leg(s, "ORG-spine", *map(pattern.format, ("thigh", "shin", "foot", "toe")), skin=False)
            links = zip(map(pattern.format, ("upper_arm", "forearm", "hand")), (1, 2, 3), strict=True)
            f.chain(f"ORG-shoulder.{x}", f"{s}_arm", *links, skin=False)
        f.fingers(s, f"ORG-hand.{x}", "ORG-{}.0{}." + x, skin=False)
        f.helper(f"foot_ik.{x}", "root", f.limbs[f"{s}_leg"].at(2))
        f.helper(f"hand_ik.{x}", "root", f.limbs[f"{s}_arm"].at(3))
        f.helper(f"thigh_ik_target.{x}", "root", f.limbs[f"{s}_leg"].at(1) + 0.8 * FORWARD)
    parents = {"spine": "root", "shoulder": "ORG-shoulder.{}", "upper_arm": "ORG-shoulder.{}"}
    _rigify_deform(f, lambda part, side: parents.get(part, "ORG-spine").format(side))


def humanik(f):
    """Roll bones lie in the chains."""
    p = "Character1_"
    f.trunk(
        f.helper(f"{p}Reference", None), *(p + name for name in ("Hips", "Spine", "Spine1", "Spine2", "Neck", "Head"))
    )
    for s in SIDES:
        names = [p + WORD[s] + name for name in ("Shoulder", "Arm", "ArmRoll", "ForeArm", "ForeArmRoll", "Hand")]
        roles = (f"{s}_clavicle", arm(s)[0], arm_twists(s)[0], arm(s)[1], arm_twists(s)[1], arm(s)[2])
        hand = f.chain(f"{p}Spine2", f"{s}_arm", *zip(names, (0, 1, 1.5, 2, 2.5, 3), roles, strict=True))
        f.fingers(s, hand, hand + "{}{}", tips=True, palms=True)
        names = [p + WORD[s] + name for name in ("UpLeg", "UpLegRoll", "Leg", "LegRoll", "Foot", "ToeBase")]
        roles = (leg(s)[0], None, leg(s)[1], None, *leg(s)[2:])
        f.chain(f"{p}Hips", f"{s}_leg", *zip(names, (0, 0.5, 1, 1.5, 2, 3), roles, strict=True))


def vrm(f):
    names = ("Hips", "Spine", "Chest", "UpperChest", "Neck", "Head")
    f.trunk(f.helper("Root", None), *(f"J_Bip_C_{name}" for name in names))
    for s in SIDES:
        p = f"J_Bip_{s.upper()}_"
        hand = f.arm(s, "J_Bip_C_UpperChest", f"{p}Shoulder", f"{p}UpperArm", f"{p}LowerArm", f"{p}Hand")
        f.fingers(s, hand, p + "{}{}")
        f.leg(s, "J_Bip_C_Hips", f"{p}UpperLeg", f"{p}LowerLeg", f"{p}Foot", f"{p}ToeBase")
        bust = f.add(f"J_Sec_{s}_Bust1", "J_Bip_C_UpperChest", "trunk", 3.05, shift=(0.06 * SIGN[s], 0.05, 0))
        f.add(f"J_Sec_{s}_Bust2", bust, "trunk", 3.1, shift=(0.07 * SIGN[s], 0.11, 0))


def daz(f):
    """The pelvis is the spine's sibling, and limbs have a bend and a twist bone in the chain."""
    f.add("hip", None, "trunk", 0.9, skin=False)
    f.add("pelvis", "hip", "trunk", 0.6, "pelvis")
    spine = [("abdomenLower", 1, "spine"), ("abdomenUpper", 1.5), ("chestLower", 2.05, "spine1")]
    neck = [("chestUpper", 3.05, "spine2"), ("neckLower", 4, "neck"), ("neckUpper", 4.6), ("head", 5, "head")]
    f.chain("hip", "trunk", *spine, *neck)
    for s in SIDES:
        names = [s + name for name in ("Collar", "ShldrBend", "ShldrTwist", "ForearmBend", "ForearmTwist", "Hand")]
        roles = (f"{s}_clavicle", arm(s)[0], arm_twists(s)[0], arm(s)[1], arm_twists(s)[1], arm(s)[2])
        hand = f.chain("chestUpper", f"{s}_arm", *zip(names, (0, 1, 1.45, 2, 2.45, 3), roles, strict=True))
        f.fingers(s, hand, s + "{}{}", palms=True)
        names = [s + name for name in ("ThighBend", "ThighTwist", "Shin", "Foot", "Toe")]
        f.chain("pelvis", f"{s}_leg", *zip(names, (0, 0.45, 1, 2, 3), (leg(s)[0], None, *leg(s)[1:]), strict=True))
        f.add(f"{s}Metatarsals", f"{s}Foot", f"{s}_leg", 2.3)


def character_creator(f):
    """The main limb bones carry no skin: their twist children do."""
    p = "CC_Base_"
    f.add(f"{p}Hip", f.helper(f"{p}BoneRoot", None), "trunk", 0.3, skin=False)
    f.add(f"{p}Pelvis", f"{p}Hip", "trunk", 0.3, "pelvis")
    spine = [(f"{p}Waist", 1, "spine"), (f"{p}Spine01", 1.6, "spine1"), (f"{p}Spine02", 2.7, "spine2")]
    neck = [(f"{p}NeckTwist01", 4, "neck"), (f"{p}NeckTwist02", 4.5), (f"{p}Head", 5, "head")]
    f.chain(f"{p}Hip", "trunk", *spine, *neck)
    for s in SIDES:
        q = f"{p}{s.upper()}_"
        hand = f.arm(s, f"{p}Spine02", f"{q}Clavicle", f"{q}Upperarm", f"{q}Forearm", f"{q}Hand")
        f.fingers(s, hand, q + "{}{}")
        f.leg(s, f"{p}Pelvis", f"{q}Thigh", f"{q}Calf", f"{q}Foot", f"{q}ToeBase")
        for name, limb, place in (
            ("Upperarm", "arm", 1),
            ("Forearm", "arm", 2),
            ("Thigh", "leg", 0),
            ("Calf", "leg", 1),
        ):
            next(bone for bone in f.bones if bone.name == q + name).limb = None
            f.chain(q + name, f"{s}_{limb}", (f"{q}{name}Twist01", place), (f"{q}{name}Twist02", place + 0.5))
        f.add(f"{q}KneeShareBone", f"{q}Calf", f"{s}_leg", 1.02)
        f.add(f"{q}ElbowShareBone", f"{q}Forearm", f"{s}_arm", 2.02)


def mmd(f):
    """The skin of the legs is on a second pair of chains, and the first pair serves IK."""
    centre = f.helper("グルーブ", f.helper("センター", f.helper("全ての親", None), (0, 0, 0.65)), (0, 0, 0.66))
    f.add("腰", centre, "trunk", 0.5, skin=False)
    f.add("下半身", "腰", "trunk", 0.99, "pelvis")
    f.chain("腰", "trunk", ("上半身", 1, "spine"), ("上半身2", 2.6, "spine2"), ("首", 4, "neck"), ("頭", 5, "head"))
    for s, p in zip(SIDES, "左右", strict=True):
        collar = f.add(f"{p}肩", f.add(f"{p}肩P", "上半身2", f"{s}_arm", 0, skin=False), f"{s}_arm", 0, f"{s}_clavicle")
        roles = (arm(s)[0], arm_twists(s)[0], arm(s)[1], arm_twists(s)[1], arm(s)[2])
        links = zip(
            [p + name for name in ("腕", "腕捩", "ひじ", "手捩", "手首")], (1, 1.6, 2, 2.6, 3), roles, strict=True
        )
        hand = f.chain(f.add(f"{p}肩C", collar, f"{s}_arm", 1, skin=False), f"{s}_arm", *links)
        f.fingers(s, hand, p + "{}{}", tips=True)
        f.leg(s, "下半身", f"{p}足", f"{p}ひざ", f"{p}足首", f"{p}つま先", skin=False)
        f.leg(s, "下半身", f"{p}足D", f"{p}ひざD", f"{p}足首D", f"{p}足先EX")
        target = f.helper(f"{p}足ＩＫ", "全ての親", f.limbs[f"{s}_leg"].at(2))
        f.helper(f"{p}つま先ＩＫ", target, f.limbs[f"{s}_leg"].at(3))


def blobber(f):
    f.chain(
        None, "trunk", ("hips", 0, "pelvis"), ("spine", 1.2, "spine"), ("chest", 2.7, "spine2"), ("head", 4.7, "head")
    )
    f.add("belly", "spine", "trunk", 1.7, shift=0.06 * FORWARD)
    for s in SIDES:
        f.arm(s, "chest", *(f"{name}_{s}" for name in ("clavicle", "upper_arm", "forearm", "hand")))
        f.leg(s, "hips", *(f"{name}_{s}" for name in ("thigh", "shin", "foot")))


def ik_feet(f):
    """The feet are IK bones under the root, and the fingers hang on the forearms."""
    f.add("Body", f.helper("Root", None), "trunk", -0.2, skin=False)
    spine = [("Hips", 0, "pelvis"), ("Abdomen", 1.2, "spine"), ("Torso", 2.7, "spine2")]
    f.chain("Body", "trunk", *spine, ("Neck", 4, "neck"), ("Head", 5, "head"))
    for s in SIDES:
        x = s.upper()
        f.fingers(s, f.arm(s, "Torso", f"Shoulder.{x}", f"UpperArm.{x}", f"LowerArm.{x}"), "{}{}." + x)
        f.leg(s, "Body", f"UpperLeg.{x}", f"LowerLeg.{x}")
        f.add(f"Foot.{x}", "Root", f"{s}_leg", 2, f"{s}_foot")
        f.helper(f"PoleTarget.{x}", "Root", f.limbs[f"{s}_leg"].at(1) + 0.5 * FORWARD)


def appendage(f, name, parent, start, steps, radius, toward=RIGHT):
    joints = start + np.cumsum([(0, 0, 0), *steps], axis=0)
    f.limbs[name] = Limb(joints, round_rings(*((place, radius) for place in range(len(joints)))), toward, 6)
    f.chain(f.playing(parent), name, *((f"{name}_{place}", place) for place in range(len(steps))))


def tail(f):
    appendage(f, "tail", "pelvis", f.limbs["trunk"].at(0) - 0.1 * FORWARD, [(0, -0.16, -0.11)] * 6, 0.04)


def _pair(name, parent, place, offset, steps, radius):
    def grow(f):
        for s in SIDES:
            mirror = np.array([SIGN[s], 1, 1])
            start = f.limbs["trunk"].at(place) + mirror * offset
            appendage(f, f"{name}_{s}", parent, start, mirror * steps, radius, FORWARD)

    return grow


def skirt(f):
    for number, angle in enumerate(np.radians(np.arange(22.5, 360, 45))):
        out = np.array([np.sin(angle), np.cos(angle), 0])
        start = f.limbs["trunk"].at(0.3) + out * [0.17, 0.12, 0]
        appendage(f, f"skirt{number}", "pelvis", start, [0.04 * out - 0.2 * UP] * 4, 0.04, out)


def sleeves(f):
    for s in SIDES:
        appendage(f, f"sleeve_{s}", f"{s}_foretwist", f.limbs[f"{s}_arm"].at(2.5), [-0.2 * UP] * 3, 0.05)


def banner(f):
    appendage(f, "banner", "spine2", f.limbs["trunk"].at(3.5) - 0.15 * FORWARD, [0.4 * UP] * 2, 0.15)


def face(f):
    head = f.limbs["trunk"].at(5)
    appendage(f, "jaw", "head", head + 0.02 * FORWARD, [(0, 0.085, -0.035)], 0.03)
    for s in SIDES:
        appendage(f, f"eye_{s}", "head", head + np.array([0.032 * SIGN[s], 0.075, 0.105]), [0.022 * FORWARD], 0.012)


def sword(f):
    holder = "r_hand" if any(bone.role == "r_hand" for bone in f.bones) else "r_foretwist"
    appendage(f, "sword", holder, f.limbs["r_arm"].at(3.7) - 0.1 * FORWARD, [FORWARD], 0.02, UP)


LAYOUTS = {
    layout.__name__: layout
    for layout in (
        *(mixamo, bannerlord, unreal4, unreal5, biped, rigify_def, rigify_full, humanik, vrm, daz),
        *(character_creator, mmd, blobber, ik_feet),
    )
}
EXTRAS = {
    "tail": tail,
    "skirt": skirt,
    "sleeves": sleeves,
    "banner": banner,
    "face": face,
    "sword": sword,
    "wings": _pair(
        "wing", "spine2", 3.3, (0.06, -0.11, 0), [(0.3, -0.15, 0.2), (0.4, -0.1, 0.1), (0.4, 0, -0.2)], 0.05
    ),
    "hair": _pair("hair", "head", 5.7, (0.09, -0.04, 0), [(0.05, -0.04, -0.2)] * 5, 0.03),
    "ears": _pair("ear", "head", 5.5, (0.07, 0, 0), [(0.06, 0, 0.06)] * 3, 0.02),
    "lower_arms": _pair(
        "low", "spine2", 2.3, (0.16, 0.02, 0), [(0.2, 0, -0.12), (0.18, 0.03, -0.1), (0.1, 0, -0.06)], 0.035
    ),
}
