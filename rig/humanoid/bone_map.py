"""Recognise a humanoid. The evidence counts in this order: the recipe, the file's own map, names, geometry.

Doubts say, by role, where the map is only a guess.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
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
from rig.humanoid.limbs import ARM, LEG, OTHER_JOINT, Pair
from rig.humanoid.named import named_roles
from rig.humanoid.orientation import body_axes, facing_votes, name_votes
from rig.humanoid.owners import find_owners
from rig.humanoid.refusals import NotHumanoidError, QuadrupedError, StoopError
from rig.humanoid.roles import Humanoid
from rig.humanoid.search import (
    PART_ROLES,
    Evidence,
    Reading,
    read_one_pair,
    read_trunk_alone,
    read_whole_body,
    start_search,
)
from rig.humanoid.skin import sample_skin
from rig.humanoid.torso import Torso
from rig.humanoid.tree import Tree, body_tree
from rig.humanoid.trunk import rival_head

_SURE_FACING = 1.0
_ODD_BODY = -6.0
_ODD_LIMB = -5.0
_NONE: Mapping[str, str] = MappingProxyType({})
_FEWEST_BONES = 12  # of a body
_NAMES_FACING = 1.4  # less than one foot's vote, so that a mirrored armature's names are overruled
_STRAY_NAMES_FACING = 0.5  # for names that tell sides, but no anatomy
_MAP_FACING = 1.4  # a file's own map says as much again
_FILE_FACING = 0.4  # most files face the way that their format says
_MOST_RIVALS = 3  # each may be posed, which takes time
_LEAST_BODY = 0.1  # of the skin; an armature with less is a prop's
_NO_FRONT = "little shows which way the body faces; if it is backward, name the other side's bone"
_LIMB_ROLES = [[role for side in SIDES for role in line(side)[:3]] for line in (leg, arm)]


@dataclass(frozen=True, eq=False)
class _Sources:
    skeleton: Skeleton
    hints: Hints
    given: Mapping[str, int]  # all the roles that were not searched for
    declared: Mapping[str, int]  # those of the file's own map
    chosen: Mapping[str, int]  # the user's


def _facing_doubts(torso: Torso, shape: float, votes: float, told: bool) -> dict[str, str]:
    role = "l_thigh" if torso.legs else "l_upperarm_twist"
    if told and shape < -_SURE_FACING:
        return {role: "with left and right as `bones` gives them, the feet and the face point backward"}
    if not told and votes < _SURE_FACING and (torso.legs or torso.arms):
        return {role: _NO_FRONT}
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


def _fit_doubts(reading: Reading, sources: _Sources, found: Collection[str]) -> dict[str, str]:
    names, hints, given = sources.skeleton.names, sources.hints, sources.given
    doubts = {}
    if "head" not in reading.trunk and "head" not in given:
        doubts["head"] = "no bone lies above the shoulders, so the head will move with the chest"
    elif "head" not in given and (other := rival_head(reading.torso, hints, reading.trunk["head"])) is not None:
        doubts["head"] = _almost(names[other])
    is_jointed = all(pair.limbs[0].players[1] is not None for pair in reading.torso.pairs)
    if reading.score < _ODD_BODY and is_jointed and "pelvis" not in given and not _has_both_pairs(given):
        doubts["pelvis"] = "the rig's proportions are far from a humanoid's"
    for part, kind in (("legs", LEG), ("arms", ARM)):
        pair: Pair | None = getattr(reading.torso, part)
        if pair is None:
            continue
        is_given = any(role in given for roles in kind.roles for role in roles)
        rivals = [getattr(other.torso, part) for other in reading.rivals]
        for roles, limb in zip(kind.roles, pair.limbs, strict=True):
            if limb.score < _ODD_LIMB and not is_given:
                doubts[roles[0]] = "the limb's proportions are far from a humanoid's"
            if limb.players[1] is None and not is_given:
                doubts[roles[0 if limb.players[0] is not None else 2]] = (
                    "only its place says that this one bone is a limb"
                )
            for rival in (*rivals, *([pair.rival] if pair.rival else [])):
                twin = min(rival.limbs, key=lambda other: math.dist(other.joints[1], limb.joints[1]))
                for role, ours, theirs, bone in zip(roles, limb.joints, twin.joints, twin.bones, strict=True):
                    if (
                        bone is not None
                        and role in found
                        and role not in given
                        and math.dist(ours, theirs) > OTHER_JOINT * limb.length
                    ):
                        doubts[role] = _almost(names[bone])
                        break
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
    if not hints.suit(skeleton.parents.tolist()):
        hints = Hints([""] * len(skeleton))
    tree = body_tree(skeleton, sample_skin(body))
    _require_one_body(tree, skeleton)
    declared = declared_bones(skeleton, declared_roles)
    given = _merged(own_bones(skeleton, tree) or declared, chosen)
    try:
        reading, given = _read_by_best_evidence(tree, hints, given, allow_missing_limbs)
    except NotHumanoidError as refusal:
        raise _explained(refusal, given) from None
    sources = _Sources(skeleton, hints, given, declared, chosen)
    humanoid = _describe(reading, sources)
    return replace(humanoid, rivals=_rivals(reading, sources, humanoid)) if humanoid.doubts else humanoid


def _require_one_body(tree: Tree, skeleton: Skeleton) -> None:
    """Clothes may bring a second armature, but that one stands where the first does."""
    rigs = [top for top in tree.children[-1] if tree.counts[top] >= _FEWEST_BONES and tree.carried[top] > _LEAST_BODY]
    for a, b in combinations(rigs, 2):
        first, second = (tree.skin.points[tree.skin.on(tree.subtree(root))] for root in (a, b))
        if len(first) and len(second) and ((first.min(0) > second.max(0)) | (second.min(0) > first.max(0))).any():
            raise RacekitError(
                f'It contains more than one rigged body, under "{skeleton.names[a]}" and "{skeleton.names[b]}".',
                "Select one armature and its meshes, and export only those.",
            )


def _merged(known: Mapping[str, int], chosen: Mapping[str, int]) -> dict[str, int]:
    """The user's roles over the rig's own, whose sides follow the user's."""
    if any(role != other_side(role) and known.get(other_side(role)) == bone for role, bone in chosen.items()):
        known = {other_side(role): bone for role, bone in known.items()}
    return {role: bone for role, bone in known.items() if bone not in chosen.values()} | dict(chosen)


def _read_by_best_evidence(
    tree: Tree, hints: Hints, told: dict[str, int], allow_missing_limbs: bool
) -> tuple[Reading, dict[str, int]]:
    """The reading, and the roles that it was given. Names that lead to no body are set aside."""
    evidence: Evidence = "told" if _has_both_pairs(told) else "shape"
    given = _with_names(told, named_roles(tree, hints))
    if given != told:
        by_names: Evidence = "names" if evidence == "shape" and _has_both_pairs(given) else evidence
        try:
            return _read(tree, hints, given, by_names, allow_missing_limbs), given
        except StoopError:
            raise
        except NotHumanoidError:
            if by_names == "shape" and any({*roles} <= given.keys() for roles in PART_ROLES.values()):
                raise  # One pair is plain, and the other is not there. Arms must not be tried as legs.
    return _read(tree, hints, told, evidence, allow_missing_limbs), told


def _has_both_pairs(given: Mapping[str, int]) -> bool:
    return all(any(given.get(role, NO_BONE) != NO_BONE for role in roles) for roles in _LIMB_ROLES)


def _with_names(told: Mapping[str, int], named: Mapping[str, int]) -> dict[str, int]:
    """The names fill in each pair of limbs, and the head, unless what was told is at odds with them there."""
    given = dict(told)
    for roles in (*_LIMB_ROLES, ["head"]):
        ours = {role: bone for role, bone in named.items() if role in roles}
        for option in (ours, {other_side(role): bone for role, bone in ours.items()}):
            said = {role: bone for role, bone in told.items() if role in roles or bone in option.values()}
            if all(
                option.get(role) == bone or (bone == NO_BONE and role[2:] in ("hand", "foot"))
                for role, bone in said.items()
            ):
                given = option | given
                break
    return given


def _read(tree: Tree, hints: Hints, given: Mapping[str, int], evidence: Evidence, allow_missing_limbs: bool) -> Reading:
    named = {part: [given[role] for role in PART_ROLES[part] if role in given] for part in ("legs", "arms")}
    absent = {part for part, bones in named.items() if len(bones) > 1 and max(bones) == NO_BONE}
    search = start_search(tree, hints, given, single_bones=not allow_missing_limbs)
    search = replace(search, legs=() if "legs" in absent else search.legs, arms=() if "arms" in absent else search.arms)
    try:
        return read_whole_body(search, evidence)
    except StoopError:
        raise
    except NotHumanoidError:
        if not (allow_missing_limbs or absent):
            raise
        reading = read_one_pair(search) or read_trunk_alone(search)
        if reading is None:
            raise
        return reading


def _explained(refusal: NotHumanoidError, given: Mapping[str, int]) -> RacekitError:
    if isinstance(refusal, QuadrupedError):
        return RacekitError(
            f"This rig is not a humanoid: {refusal.reason}.",
            "A race plays the human's clips, so it needs a body that stands on two legs and has two arms. "
            "If this one can, stand it upright and export that as its rest pose.",
        )
    wanted = [role for part in refusal.lacks for role in PART_ROLES[part]]
    missing = [role for role in wanted if given.get(role, NO_BONE) == NO_BONE] or wanted
    example = ", ".join(f'{role} = "BONE"' for role in missing[:2])
    return RacekitError(
        f"This rig is not a humanoid: {refusal.reason}. No bone was found for {', '.join(missing)}.",
        "Use a model with bones for two legs and two arms; a lost limb's bones need no weights. "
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


def _read_hands(torso: Torso, hints: Hints, given: Mapping[str, int]) -> dict[str, HandBones]:
    limbs = zip(SIDES, torso.arms.limbs, strict=True) if torso.arms else ()
    return {side: read_hand(torso.tree, limb, hints, given.get(f"{side}_hand")) for side, limb in limbs}


def _settled(*layers: Mapping[str, int]) -> dict[str, int]:
    """One bone a role and one role a bone, in the human's order. Later layers win."""
    roles: dict[str, int] = {}
    for layer in reversed(layers):
        for role, bone in layer.items():
            if bone == NO_BONE or bone not in roles.values():
                roles.setdefault(role, bone)
    return {role: roles[role] for role in HUMAN.names if roles.get(role, NO_BONE) != NO_BONE}


def _rivals(reading: Reading, sources: _Sources, best: Humanoid) -> tuple[Humanoid, ...]:
    """The maps that the doubts speak of: the body turned round, other joints, and other limbs."""
    torso, names = reading.torso, sources.skeleton.names
    facing = {role: why for role, why in best.doubts.items() if why == _NO_FRONT}
    rivals = [replace(_describe(reading, sources, turned=True), doubts=facing)] if facing else []
    torsos = [replace(torso, legs=torso.legs.rival)] if torso.legs and torso.legs.rival else []
    torsos += [replace(torso, arms=torso.arms.rival)] if torso.arms and torso.arms.rival else []
    for other in (*(replace(reading, torso=each) for each in torsos), *reading.rivals[:_MOST_RIVALS]):
        rival = _describe(other, sources)
        its_own = {_almost(names[bone]) for bone in rival.roles.values()}
        doubts = {r: why for r, why in best.doubts.items() if why in its_own and rival.roles.get(r) != best.roles[r]}
        rivals += [replace(rival, doubts=doubts)] if doubts else []
    return tuple(rivals[:_MOST_RIVALS])


def _almost(name: str) -> str:
    return f'"{name}" would fit almost as well'


def _describe(reading: Reading, sources: _Sources, turned: bool = False) -> Humanoid:
    skeleton, hints, given, chosen = sources.skeleton, sources.hints, sources.given, sources.chosen
    torso, tree = reading.torso, reading.torso.tree
    up, right = body_axes(torso, reading.trunk)
    forward = np.cross(up, right)
    thumbs = [read_hand(tree, limb, hints, None).thumb for limb in torso.arms.limbs] if torso.arms else []
    shape = facing_votes(torso, reading.trunk, [thumb for thumb in thumbs if thumb], forward)
    shape += _FILE_FACING * float(forward @ FORWARD)
    is_named = _has_both_pairs(given)
    votes = shape + (_NAMES_FACING if is_named else _STRAY_NAMES_FACING) * name_votes(torso, hints)
    votes += _MAP_FACING * np.sign(sum(_given_order(pair, tree, sources.declared) for pair in torso.pairs))
    if not (torso.legs or torso.arms):
        votes = 1.0  # Nothing tells a sack's side from its front, so it faces as its file does.
    told = _given_order(torso.legs, tree, chosen) + _given_order(torso.arms, tree, chosen)
    sign = math.copysign(1, told or votes) * (-1 if turned else 1)
    if sign < 0:
        torso = replace(torso, legs=torso.legs and torso.legs.swapped(), arms=torso.arms and torso.arms.swapped())
    given = _on_true_sides(torso, given, chosen)
    upright = np.array([sign * right, sign * forward, up]) + 0.0

    hands = _read_hands(torso, hints, given)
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
    doubts = _fit_doubts(replace(reading, torso=torso), sources, roles)
    doubts |= _link_doubts(skeleton, roles, given)
    doubts |= _facing_doubts(
        torso, sign * shape, sign * votes if is_named else max(sign * shape, sign * votes), told != 0
    )
    return Humanoid(roles, tuple(owners), upright, tuple(fingers), jaw, eyes, doubts)


def recognise(model: Model, path: Path, bones: Mapping[str, str], allow_missing_limbs: bool = False) -> Humanoid:
    try:
        return find_humanoid(model.body, bones, model.declared_roles, allow_missing_limbs=allow_missing_limbs)
    except RacekitError as error:
        raise RacekitError(f"{path}: {error.cause}", error.remedy) from error
