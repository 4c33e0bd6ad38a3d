"""Recognise a humanoid by its hierarchy, its joints and its skin. Names only tip close calls."""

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
from rig.human import HUMAN, SIDES, leg
from rig.humanoid.doubts import facing_doubts, fit_doubts, link_doubts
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

_NONE: Mapping[str, str] = MappingProxyType({})
_FEWEST_BONES = 12  # of a body
_NAMES_FACING = 0.5  # less than one foot's vote, so that a mirrored armature's names are overruled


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
    rigs = [root for root in tree.children[-1] if tree.counts[root] >= _FEWEST_BONES and tree.carried[root] > 0.1]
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


def _swapped(pair: Pair | None) -> Pair | None:
    return pair and replace(pair, limbs=pair.limbs[::-1])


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
    votes = shape + _NAMES_FACING * name_votes(torso, hints) + 0.1 * float(forward @ FORWARD)
    if not (torso.legs or torso.arms):
        votes = 1.0  # Nothing tells a sack's side from its front, so it faces as its file does.
    told = _given_order(torso.legs, tree, chosen) + _given_order(torso.arms, tree, chosen)
    sign = math.copysign(1, told or votes)
    if sign < 0:
        torso = replace(torso, legs=_swapped(torso.legs), arms=_swapped(torso.arms))
    given = _on_true_sides(torso, given, chosen)
    upright = np.array([sign * right, sign * forward, up]) + 0.0

    hands = _read_hands(torso, given)
    roles = dict(reading.trunk) | leg_roles(torso, reading.trunk) | arm_roles(torso, hands, reading.trunk)
    roles |= own_grips(tree, roles)
    roles = _settled(roles, given, chosen)
    owners = find_owners(torso, roles, hands)
    fingers = [finger for side, hand in hands.items() for finger in hand.fingers(side, tree, upright[1])]
    fingers = [finger for finger in fingers if not set(finger.bones) & set(roles.values())]
    jaw, eyes = None, tuple[int, ...]()
    if "head" in roles:
        features = [bone for bone, owner in enumerate(owners) if owner == "head" and bone != roles["head"]]
        jaw, eyes = find_face(tree, roles["head"], features, upright, torso.length, hints)
    doubts = fit_doubts(replace(reading, torso=torso), hints, given)
    doubts |= link_doubts(skeleton, roles, given)
    doubts |= facing_doubts(torso, sign * shape, sign * votes, told != 0)
    return Humanoid(roles, tuple(owners), upright, tuple(fingers), jaw, eyes, doubts)


def recognise(model: Model, path: Path, bones: Mapping[str, str], allow_missing_limbs: bool = False) -> Humanoid:
    try:
        return find_humanoid(model.body, bones, model.declared_roles, allow_missing_limbs=allow_missing_limbs)
    except RacekitError as error:
        raise RacekitError(f"{path}: {error.cause}", error.remedy) from error
