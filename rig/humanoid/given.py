"""Roles that need no search: the user's, a VRM's, and those of a rig that is already on the human's bones."""

import math
from collections.abc import Mapping
from itertools import permutations

from racekit_common import RacekitError, did_you_mean
from rig import Skeleton
from rig.human import HUMAN, SIDES, TRUNK, arm, arm_twists, grip
from rig.humanoid.tree import Tree
from rig.names import plain_bone_name

NO_BONE = -1

_VRM_LIMBS = {
    "Shoulder": "clavicle",
    "UpperArm": "upperarm_twist",
    "LowerArm": "foretwist",
    "Hand": "hand",
    "UpperLeg": "thigh",
    "LowerLeg": "calf",
    "Foot": "foot",
    "Toes": "toe0",
}
_VRM_ROLES = {"hips": "pelvis", "spine": "spine", "chest": "spine1", "upperChest": "spine2", "neck": "neck"} | {
    "head": "head",
    **{side + part: f"{side[0]}_{role}" for side in ("left", "right") for part, role in _VRM_LIMBS.items()},
}
_PLAIN_WORDS = {"upperarm": "upperarm_twist", "forearm": "foretwist", "lowerarm": "foretwist", "shin": "calf"}
_MOST_BRANCHES = 8  # on a trunk's bone; more would be too many orders to try
_SHORT_FOREARM, _LONG_FOREARM = 0.45, 2.5  # in upper arms; beyond these, the "elbow" is another joint
_GRIP_REACH, _TWIST_REACH = 1.5, 0.75  # in the arm's segments: a grip is near, a twist bone midway


def other_side(role: str) -> str:
    return {"l_": "r_", "r_": "l_"}.get(role[:2], role[:2]) + role[2:]


def overridden_roles(skeleton: Skeleton, overrides: Mapping[str, str]) -> dict[str, int]:
    """The recipe's `bones`, checked. A role that the user wants no bone for has NO_BONE."""
    roles: dict[str, int] = {}
    for role, name in overrides.items():
        if role not in HUMAN.names:
            meant = role[:2] + _PLAIN_WORDS.get(role[2:].replace("_", ""), role[2:])
            hint = f'Did you mean "{meant}"? ' if meant in HUMAN.names else did_you_mean(meant, HUMAN.names)
            roles_text = ", ".join(name for name in HUMAN.names if not name.startswith("r_"))
            raise RacekitError(
                f'"{role}" in `bones` is not one of the human\'s bones.',
                f"{hint}The roles are {roles_text}, and the same with r_.",
            )
        if name and name not in skeleton.names:
            raise RacekitError(
                f'`bones` gives {role} to "{name}", but the rig has no such bone.',
                f'{did_you_mean(name, skeleton.names)}Name one of the rig\'s bones, or "" for none.',
            )
        bone = skeleton.index(name) if name else NO_BONE
        if rival := next((other for other, taken in roles.items() if name and taken == bone), None):
            raise RacekitError(
                f'`bones` gives both {rival} and {role} to "{name}".',
                'A bone plays one role. Give one of them another bone, or "" for none.',
            )
        roles[role] = bone
    return roles


def declared_bones(skeleton: Skeleton, declared: Mapping[str, str]) -> dict[str, int]:
    """A VRM's map, in the human's roles."""
    names = {_VRM_ROLES[role]: name for role, name in declared.items() if role in _VRM_ROLES and name in skeleton.names}
    if "spine1" in names and "spine2" not in names:
        names["spine2"] = names.pop("spine1")
    roles = {role: skeleton.index(name) for role, name in names.items()}
    return roles if len(set(roles.values())) == len(roles) else {}


def own_bones(skeleton: Skeleton, tree: Tree) -> dict[str, int]:
    """The roles of a rig made on the human's skeleton, or nothing. Left and right are not yet told apart."""
    return _by_name(skeleton) or _by_shape(tree)


def own_grips(tree: Tree, roles: Mapping[str, int]) -> dict[str, int]:
    """Where all the other bones are the human's, and hang as they do, a hand's one child is its grip."""
    grips = {grip(side): tree.children[roles.get(f"{side}_hand", NO_BONE)] for side in SIDES}
    grips = {role: [b for b in found if len(found) == 1 or not tree.carried[b]] for role, found in grips.items()}
    if any(len(children) != 1 or not _ends_here(tree, children[0]) for children in grips.values()):
        return {}
    found = {**roles, **{role: children[0] for role, children in grips.items()}}
    links = zip(HUMAN.names[1:], HUMAN.parents[1:], strict=True)
    same = len(found) == len(HUMAN) and all(tree.parents[found[role]] == found[HUMAN.names[up]] for role, up in links)
    return {role: found[role] for role in grips} if same else {}


def _ends_here(tree: Tree, bone: int) -> bool:
    return tree.counts[bone] <= 2 and not any(tree.carried[child] for child in tree.children[bone])


def _by_name(skeleton: Skeleton) -> dict[str, int]:
    plain = map(plain_bone_name, skeleton.names)
    roles = {name: bone for bone, name in reversed(list(enumerate(plain))) if name in HUMAN.names}
    # Other Biped rigs share many names, but there the twist bones do not carry the hand.
    for shoulder, elbow, wrist in map(arm, SIDES):
        if wrist not in roles or not {roles.get(shoulder), roles.get(elbow)} <= set(skeleton.ancestors(roles[wrist])):
            return {}
    return roles


def _by_shape(tree: Tree) -> dict[str, int]:
    for bone in tree.order:
        if tree.counts[bone] >= len(HUMAN) and (roles := _embed(tree, 0, bone)) and _has_twist_bones(tree, roles):
            return roles
    return {}


def _embed(tree: Tree, role: int, bone: int) -> dict[str, int]:
    """The human's subtree laid over this bone's. The trunk may have more branches, and a leaf an end marker."""
    name, wanted, children = HUMAN.names[role], HUMAN.children[role], tree.children[bone]
    if not wanted:
        return {name: bone} if name == "head" or _ends_here(tree, bone) else {}
    if len(children) > (_MOST_BRANCHES if name in TRUNK else 1):
        return {}
    fits = {(part, child): _embed(tree, part, child) for part in wanted for child in children}
    ways = [way for way in permutations(children, len(wanted)) if all(fits[p] for p in zip(wanted, way, strict=True))]
    # Left and right may swap. Any other choice, such as a tail for a leg, is for the search to make.
    if len({frozenset(way) for way in ways}) != 1:
        return {}
    way = min(ways, key=lambda way: tree.counts[way[0]] if name == "spine2" else 0)
    return {name: bone} | {key: value for pair in zip(wanted, way, strict=True) for key, value in fits[pair].items()}


def _has_twist_bones(tree: Tree, roles: Mapping[str, int]) -> bool:
    """Tells the human's arm from a plain one with a single finger, which has as many bones."""
    for side in SIDES:
        shoulder, elbow, wrist, upper, lower, held = (
            tree.points[roles[role]] for role in (*arm(side), *arm_twists(side), grip(side))
        )
        first, second = math.dist(shoulder, elbow), math.dist(elbow, wrist)
        halves = ((shoulder, upper, elbow, first), (elbow, lower, wrist, second))
        if not _SHORT_FOREARM * first < second < _LONG_FOREARM * first or math.dist(wrist, held) > _GRIP_REACH * second:
            return False
        if any(max(math.dist(a, twist), math.dist(twist, b)) > _TWIST_REACH * span for a, twist, b, span in halves):
            return False
    return True
