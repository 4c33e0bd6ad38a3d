"""Recognise a humanoid by its hierarchy, its joints and its skin. Names only tip close calls.

Doubts say, by role, where the map is only a guess.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from types import MappingProxyType

import numpy as np

from racekit_common import RacekitError
from rig import Body, Model, Skeleton
from rig.arrays import FORWARD
from rig.human import HUMAN, SIDES, arm, leg
from rig.humanoid.face import find_face
from rig.humanoid.given import NO_BONE, declared_bones, other_side, overridden_roles, own_bones, own_grips
from rig.humanoid.hands import HandBones, read_hand
from rig.humanoid.hints import Hints
from rig.humanoid.limb_roles import arm_roles, leg_roles
from rig.humanoid.limbs import Pair
from rig.humanoid.orientation import body_axes, facing_votes, name_votes
from rig.humanoid.owners import find_owners
from rig.humanoid.roles import Humanoid
from rig.humanoid.search import (
    PART_ROLES,
    NotHumanoidError,
    QuadrupedError,
    Reading,
    read_one_pair,
    read_trunk_alone,
    read_whole_body,
    start_search,
)
from rig.humanoid.skin import sample_skin
from rig.humanoid.torso import Torso
from rig.humanoid.tree import Tree, body_tree

_SURE_FACING = 1.0
_ODD_BODY = -6.0
_ODD_LIMB = -5.0
_OTHER_LIMB = 0.05  # of a limb's length; a rival's knee or elbow further off is another limb's
_NONE: Mapping[str, str] = MappingProxyType({})
_FEWEST_BONES = 12  # of a body
_NAMES_FACING = 0.5  # less than one foot's vote, so that a mirrored armature's names are overruled
_FILE_FACING = 0.1  # a tie goes to the way that the file faces
_LEAST_BODY = 0.1  # of the skin; an armature with less is a prop's


def _facing_doubts(torso: Torso, shape: float, votes: float, told: bool) -> dict[str, str]:
    role = "l_thigh" if torso.legs else "l_upperarm_twist"
    if told and shape < -_SURE_FACING:
        return {role: "with left and right as `bones` gives them, the feet and the face point backward"}
    if not told and max(shape, votes) < _SURE_FACING and (torso.legs or torso.arms):
        return {role: "little shows which way the body faces; if it is backward, name the other side's bone"}
    return {}


def _link_doubts(skeleton: Skeleton, roles: Mapping[str, int], given: Mapping[str, int]) -> dict[str, str]:
    """Feet and hands are often loose. Where knees and elbows are too, the file's hierarchy tells nothing."""
    links = [line(side)[:2] for line in (leg, arm) for side in SIDES]
    return {
        lower: "the file does not link this limb's bones, so they were matched by their places alone"
        for upper, lower in links
        if {upper, lower} <= roles.keys()
        and lower not in given
        and roles[upper] not in skeleton.ancestors(roles[lower])
    }


def _fit_doubts(reading: Reading, hints: Hints, given: Mapping[str, int]) -> dict[str, str]:
    doubts = {}
    if "head" not in reading.trunk and "head" not in given:
        doubts["head"] = "no bone lies above the shoulders, so the head will move with the chest"
    if reading.score < _ODD_BODY and "pelvis" not in given:
        doubts["pelvis"] = "the rig's proportions are far from a humanoid's"
    for part, roles in (("legs", PART_ROLES["legs"][::2]), ("arms", PART_ROLES["arms"][::2])):
        pair: Pair | None = getattr(reading.torso, part)
        if pair is None or any(role in given for role in PART_ROLES[part]):
            continue
        for role, limb in zip(roles, pair.limbs, strict=True):
            if limb.score < _ODD_LIMB:
                doubts[role] = "the limb's proportions are far from a humanoid's"
            for rival in (getattr(other.torso, part) for other in reading.rivals):
                twin = min(rival.limbs, key=lambda other: math.dist(other.joints[1], limb.joints[1]))
                if math.dist(twin.joints[1], limb.joints[1]) > _OTHER_LIMB * limb.length:
                    doubts[role] = f'"{hints.names[twin.bones[0]]}" would fit almost as well'
    return doubts


def find_humanoid(
    body: Body,
    overrides: Mapping[str, str] = _NONE,
    declared_roles: Mapping[str, str] = _NONE,
    *,
    allow_missing_limbs: bool = False,
) -> Humanoid:
    """Map a rig's bones to the human's roles, and find which way it stands.

    `overrides` gives roles to bones by name, or to none by "". `declared_roles` is a VRM's own map.
    """
    skeleton = body.skeleton
    if not len(skeleton):
        raise RacekitError("The model has no bones.", "Rig it, and export it with its armature and skin weights.")
    if not np.isfinite(skeleton.rest.positions).all():
        raise RacekitError("Some bones have no valid position.", "Reset their transforms and export the rig again.")
    chosen = overridden_roles(skeleton, overrides)
    hints = Hints(skeleton.names)
    tree = body_tree(skeleton, sample_skin(body))
    _require_one_body(tree, skeleton)
    known = own_bones(skeleton, tree) or declared_bones(skeleton, declared_roles)
    given = _merged(known, chosen)
    try:
        reading = _read(tree, hints, given, allow_missing_limbs)
    except NotHumanoidError as refusal:
        raise _explained(refusal, given) from None
    return _describe(skeleton, reading, hints, given, chosen)


def _require_one_body(tree: Tree, skeleton: Skeleton) -> None:
    """Clothes may bring a second armature, but that one stands where the first does."""
    rigs = [top for top in tree.children[-1] if tree.counts[top] >= _FEWEST_BONES and tree.carried[top] > _LEAST_BODY]
    for a, b in combinations(rigs, 2):
        first, second = (tree.skin.points[tree.skin.on(tree.subtree(root))] for root in (a, b))
        if len(first) and len(second) and ((first.min(0) > second.max(0)) | (second.min(0) > first.max(0))).any():
            raise RacekitError(
                f'It holds more than one rigged body, under "{skeleton.names[a]}" and "{skeleton.names[b]}".',
                "Select one armature and its meshes, and export only those.",
            )


def _merged(known: Mapping[str, int], chosen: Mapping[str, int]) -> dict[str, int]:
    """The user's roles over the rig's own, whose sides follow the user's."""
    if any(role != other_side(role) and known.get(other_side(role)) == bone for role, bone in chosen.items()):
        known = {other_side(role): bone for role, bone in known.items()}
    return {role: bone for role, bone in known.items() if bone not in chosen.values()} | dict(chosen)


def _read(tree: Tree, hints: Hints, given: Mapping[str, int], allow_missing_limbs: bool) -> Reading:
    named = {part: [given[role] for role in PART_ROLES[part] if role in given] for part in ("legs", "arms")}
    absent = {part for part, bones in named.items() if len(bones) > 1 and max(bones) == NO_BONE}
    trusted = all(max(bones, default=NO_BONE) != NO_BONE for bones in named.values())
    search = start_search(tree, hints, given)
    search = replace(search, legs=() if "legs" in absent else search.legs, arms=() if "arms" in absent else search.arms)
    try:
        return read_whole_body(search, trusted)
    except QuadrupedError:
        raise
    except NotHumanoidError:
        if not (allow_missing_limbs or absent):
            raise
        reading = read_one_pair(search) or read_trunk_alone(search)
        if reading is None:
            raise
        return reading


def _explained(refusal: NotHumanoidError, given: Mapping[str, int]) -> RacekitError:
    wanted = [role for part in refusal.lacks for role in PART_ROLES[part]]
    missing = [role for role in wanted if given.get(role, NO_BONE) == NO_BONE] or wanted
    example = ", ".join(f'{role} = "BONE"' for role in missing[:2])
    return RacekitError(
        f"This rig is not a humanoid: {refusal.reason}. No bone was found for {', '.join(missing)}.",
        "Use a model with bones for two legs and two arms; a lost limb's bones need no skin. "
        "If this is one, name the bones of its legs and arms "
        f"under [body] in the recipe: bones = {{ {example}, ... }}.",
    )


def _given_order(pair: Pair | None, tree: Tree, given: Mapping[str, int]) -> int:
    """Positive when the given roles call the first limb left, and negative when they call it right."""
    votes = 0
    for limb, sign in zip(pair.limbs if pair else (), (1, -1), strict=False):
        bones = {*limb.line, *tree.subtree(limb.line[0])}
        votes += sign * sum({"l_": 1, "r_": -1}.get(role[:2], 0) for role, bone in given.items() if bone in bones)
    return votes


def _on_true_sides(torso: Torso, given: Mapping[str, int], chosen: Mapping[str, int]) -> dict[str, int]:
    """A file's own roles move to the side that their bones are on. The user's stay."""
    own = {role: bone for role, bone in given.items() if role not in chosen}
    legs, arms = (_given_order(pair, torso.tree, own) < 0 for pair in (torso.legs, torso.arms))
    of_legs = {role for side in SIDES for role in leg(side)}
    moved = {other_side(role) if (legs if role in of_legs else arms) else role: bone for role, bone in own.items()}
    return moved | dict(chosen)


def _read_hands(torso: Torso, given: Mapping[str, int]) -> dict[str, HandBones]:
    limbs = zip(SIDES, torso.arms.limbs, strict=True) if torso.arms else ()
    return {side: read_hand(torso.tree, limb, given.get(f"{side}_hand")) for side, limb in limbs}


def _settled(*layers: Mapping[str, int]) -> dict[str, int]:
    """One bone a role and one role a bone, in the human's order. Later layers win."""
    roles: dict[str, int] = {}
    for layer in reversed(layers):
        for role, bone in layer.items():
            if bone == NO_BONE or bone not in roles.values():
                roles.setdefault(role, bone)
    return {role: roles[role] for role in HUMAN.names if roles.get(role, NO_BONE) != NO_BONE}


def _describe(
    skeleton: Skeleton, reading: Reading, hints: Hints, given: Mapping[str, int], chosen: Mapping[str, int]
) -> Humanoid:
    torso, tree = reading.torso, reading.torso.tree
    up, right = body_axes(torso, reading.trunk)
    forward = np.cross(up, right)
    thumbs = [read_hand(tree, limb, None).thumb for limb in torso.arms.limbs] if torso.arms else []
    shape = facing_votes(torso, reading.trunk, [thumb for thumb in thumbs if thumb], forward)
    votes = shape + _NAMES_FACING * name_votes(torso, hints) + _FILE_FACING * float(forward @ FORWARD)
    if not (torso.legs or torso.arms):
        votes = 1.0  # Nothing tells a sack's side from its front, so it faces as its file does.
    told = _given_order(torso.legs, tree, chosen) + _given_order(torso.arms, tree, chosen)
    sign = math.copysign(1, told or votes)
    if sign < 0:
        torso = replace(torso, legs=torso.legs and torso.legs.swapped(), arms=torso.arms and torso.arms.swapped())
    given = _on_true_sides(torso, given, chosen)
    upright = np.array([sign * right, sign * forward, up]) + 0.0

    hands = _read_hands(torso, given)
    limbs = leg_roles(torso, reading.trunk) | arm_roles(torso, hands, reading.trunk)
    roles = dict(reading.trunk) | {role: bone for role, bone in limbs.items() if bone is not None}
    roles |= own_grips(tree, roles)
    roles = _settled(roles, given, chosen)
    owners = find_owners(torso, roles, hands)
    fingers = [finger for side, hand in hands.items() for finger in hand.fingers(side, tree, upright[1])]
    fingers = [finger for finger in fingers if not set(finger.bones) & set(roles.values())]
    jaw, eyes = None, tuple[int, ...]()
    if "head" in roles:
        features = [bone for bone, owner in enumerate(owners) if owner == "head" and bone != roles["head"]]
        jaw, eyes = find_face(tree, roles["head"], features, upright, torso.length, hints)
    doubts = _fit_doubts(replace(reading, torso=torso), hints, given)
    doubts |= _link_doubts(skeleton, roles, given)
    doubts |= _facing_doubts(torso, sign * shape, sign * votes, told != 0)
    return Humanoid(roles, tuple(owners), upright, tuple(fingers), jaw, eyes, doubts)


def recognise(model: Model, path: Path, bones: Mapping[str, str], allow_missing_limbs: bool = False) -> Humanoid:
    try:
        return find_humanoid(model.body, bones, model.declared_roles, allow_missing_limbs=allow_missing_limbs)
    except RacekitError as error:
        raise RacekitError(f"{path}: {error.cause}", error.remedy) from error
