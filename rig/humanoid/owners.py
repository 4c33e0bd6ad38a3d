"""Which role the skin of each of a rig's bones follows."""

from collections.abc import Mapping

import numpy as np

from rig.arrays import TINY, Floats, dot, length, unit
from rig.human import SIDES, TRUNK, arm, leg
from rig.humanoid.hands import HandBones, is_rigid_piece
from rig.humanoid.torso import Torso

_ON_AXIS = 0.1  # of a limb bone's length
_LONG_BONES = frozenset(role for side in SIDES for role in (*arm(side)[:2], *leg(side)[:2]))
_PROP_REACH = 0.8  # in arms; no hand reaches so far from its wrist
_TRUNK, _ARM, _LEG, _NECK = 0.25, 0.08, 0.1, 0.1  # rough radii, in torsos
_LAST_BONE, _NUDGE = 0.25, 1e-3  # in torsos: a last bone with no skin, and a nudge that breaks ties
_JOINT_SHARE, _SKIN_SHARE = 0.75, 0.25  # a bone's joint says more than the middle of its skin
_FROM, _TO = 0.1, 0.95  # of a long bone; nearer to its ends is a joint's helper


def find_owners(torso: Torso, roles: Mapping[str, int], hands: Mapping[str, HandBones]) -> list[str | None]:
    """A bone follows its parent's role, unless it lies along a limb or hangs on no part of the body."""
    tree = torso.tree
    fixed: dict[int, str | None] = {}
    for side, hand in hands.items():
        fixed |= dict.fromkeys(hand.members, f"{side}_hand") | dict.fromkeys(hand.props)
    fixed |= {bone: role for role, bone in roles.items()}
    nearest, along = _nearby_roles(torso, roles)
    carriers = {bone for top in roles.values() for bone in tree.lineage(top)} - fixed.keys()
    trunk_top = {bone for role in TRUNK if role in roles for bone in tree.lineage(roles[role])}
    owners: list[str | None] = ["pelvis"] * len(tree.parents)
    settled = [False] * (len(owners) + 1)  # a part of the body, whose children follow it
    for bone in tree.order:
        parent = tree.parents[bone]
        inherited = owners[parent] if settled[parent] else None
        if bone in fixed:
            owners[bone] = fixed[bone]
        elif along[bone] and (not settled[parent] or parent in fixed or along[parent]) and bone not in trunk_top:
            twist = inherited if inherited and inherited.startswith(along[bone]) else along[bone]
            owners[bone] = inherited if bone in carriers and inherited else twist
        elif settled[parent]:
            owners[bone] = inherited
        elif bone in carriers:
            owners[bone] = nearest[bone] if tree.skinned[bone] and nearest[bone] in TRUNK else "pelvis"
        else:
            owners[bone] = None if _is_loose_prop(torso, bone, nearest[bone], roles) else nearest[bone]
        settled[bone] = bone in fixed or settled[parent] or (tree.skinned[bone] and bone not in carriers)
    return owners


def _is_loose_prop(torso: Torso, bone: int, nearest: str, roles: Mapping[str, int]) -> bool:
    """A weapon that hangs on the root and is only placed in a hand."""
    tree = torso.tree
    if not (torso.arms and nearest.endswith("_hand") and tree.skinned[bone] and is_rigid_piece(tree, bone)):
        return False
    points = tree.skin.points[tree.skin.on(tree.subtree(bone))]
    return bool(length(points - tree.joints[roles[nearest]]).max(initial=0.0) > _PROP_REACH * torso.arms.length)


def _segments(torso: Torso, roles: Mapping[str, int]) -> tuple[list[str], Floats, Floats, Floats]:
    """The body as capsules: roles, starts, ends and rough radii."""
    tree = torso.tree
    lines = [(TRUNK, _TRUNK), *(((f"{s}_clavicle", *arm(s)), _ARM) for s in SIDES), *((leg(s), _LEG) for s in SIDES)]
    names, starts, ends, radii = [], [], [], []
    for line, radius in lines:
        present = [role for role in line if role in roles]
        joints = [tree.joints[roles[role]] for role in present]
        if present:
            last = roles[present[-1]]
            onward = _LAST_BONE * torso.length * unit(joints[-1] - joints[-2]) if len(joints) > 1 else 0
            joints.append(tree.tips[last] if tree.skinned[last] and present[-1] != "head" else joints[-1] + onward)
        names += present
        starts += joints[:-1]
        ends += joints[1:]
        radii += [_NECK if role == "neck" else radius for role in present]
    return names, np.array(starts), np.array(ends), torso.length * np.array(radii)


def _nearby_roles(torso: Torso, roles: Mapping[str, int]) -> tuple[list[str], list[str]]:
    """For each bone, the nearest role, and the long bone that it lies along, if any."""
    tree = torso.tree
    names, starts, ends, radii = _segments(torso, roles)
    spans = ends - starts
    sizes = np.maximum(length(spans), TINY)

    def measure(points: Floats) -> tuple[Floats, Floats]:
        offsets = points[:, None] - starts
        places = dot(offsets, spans) / sizes**2
        return places, length(offsets - np.clip(places, 0, 1)[..., None] * spans)

    _, joint_gaps = measure(tree.joints)
    places, skin_gaps = measure(tree.skin.centres)
    onward = _NUDGE * torso.length * np.clip(places, 0, 1)  # A joint belongs to the bone that starts there.
    nearest = (_JOINT_SHARE * joint_gaps + _SKIN_SHARE * skin_gaps - radii + onward).argmin(axis=1)
    lies = (joint_gaps < _ON_AXIS * sizes) & (skin_gaps < 2 * _ON_AXIS * sizes) & (places > _FROM) & (places < _TO)
    lies &= [name in _LONG_BONES for name in names]
    along = np.where(lies, skin_gaps, np.inf).argmin(axis=1)
    return [names[i] for i in nearest], [names[i] if lies[bone, i] else "" for bone, i in enumerate(along)]
