"""Keep some of a model's own bones, after the human's 28."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

import numpy as np

from racekit_common import RacekitError, did_you_mean, listed
from reframe.human_bones import Reframed
from reframe.weights import reweighted
from rig import Body, Pose, Skeleton
from rig.human import HUMAN, TRUNK
from rig.humanoid import bone_key, skinned_bones, spare_roots

MOST_BONES = 64


def loose_bones(reframed: Reframed) -> list[int]:
    """The source's bones that move some of its surface and stand for none of the human's."""
    source = reframed.source
    weighted = skinned_bones(source)
    below = (bone for root in spare_roots(source, reframed.humanoid) for bone in source.skeleton.subtree(root))
    return sorted(bone for bone in below if weighted.intersection(source.skeleton.subtree(bone)))


def choose_bones(reframed: Reframed, wanted: bool | Sequence[str]) -> dict[int, str]:
    """The source's bones to keep, parents first, each with its name in the race. A bone brings those below it.

    `True` takes all that hang on the trunk and the head. Bones that move no skin are never kept.
    """
    source, humanoid = reframed.source, reframed.humanoid
    skeleton, spare = source.skeleton, loose_bones(reframed)
    names = [skeleton.names[bone] for bone in spare]
    offer = f"It can keep {listed(names, 12)}." if spare else "The model has no other bones that move vertices."
    if isinstance(wanted, bool):
        chosen = {bone for bone in spare if humanoid.owners[bone] in TRUNK}
        if not chosen:
            raise RacekitError("keep_bones = true finds no tail, wing, jaw or similar bone.", f"Take it out. {offer}")
    else:
        chosen = set()
        for pattern in wanted:
            found = [bone for bone in spare if bone_matches(skeleton.names[bone], pattern)]
            if not found:
                taken = any(bone_matches(name, pattern) for name in skeleton.names)
                what = (
                    "only bones that move no vertices or stand for the human's"
                    if taken
                    else "none of the model's bones"
                )
                raise RacekitError(
                    f'keep_bones has "{pattern}", which matches {what}.', did_you_mean(pattern, names) + offer
                )
            chosen |= {bone for top in found for bone in skeleton.subtree(top) if bone in spare}
    if len(HUMAN) + len(chosen) > MOST_BONES:
        tops = (bone for bone in sorted(chosen) if skeleton.parents[bone] not in chosen)
        sizes = [f"{skeleton.names[top]} ({len(chosen.intersection(skeleton.subtree(top)))})" for top in tops]
        raise RacekitError(
            f"keep_bones keeps {len(chosen)} bones, and the game has room for {MOST_BONES - len(HUMAN)} "
            f"beside the human's {len(HUMAN)}.",
            f"Name fewer. Each brings the bones below it: {listed(sizes, 12)}.",
        )
    kept: dict[int, str] = {}
    for bone in sorted(chosen):
        kept[bone] = _new_name(skeleton.names[bone], {*HUMAN.names, *kept.values()})
    return kept


def bone_matches(name: str, pattern: str) -> bool:
    """With or without a prefix such as `mixamorig:`."""
    forms, pattern = (name.casefold(), name.casefold().rpartition(":")[2]), pattern.casefold()
    return any(form == pattern or fnmatchcase(form, pattern) for form in forms)


def _new_name(name: str, taken: set[str]) -> str:
    stem = bone_key(name)
    return next(new for new in (stem, *(f"{stem}_{n}" for n in range(2, MOST_BONES))) if new not in taken)


def longer_skeleton(skeleton: Skeleton, reframed: Reframed, kept: Mapping[int, str]) -> Skeleton:
    source, places = reframed.source.skeleton, {bone: len(skeleton) + place for place, bone in enumerate(kept)}
    parents = [places.get(int(source.parents[bone]), reframed.owners[bone]) for bone in kept]
    old, new = skeleton.rest, source.rest[list(kept)]
    rest = Pose(np.concatenate([old.axes, new.axes]), np.concatenate([old.positions, new.positions]))
    return Skeleton.from_pose((*skeleton.names, *kept.values()), np.append(skeleton.parents, parents), rest)


def with_extra_bones(body: Body, reframed: Reframed, skeleton: Skeleton, bones: Mapping[int, str]) -> Body:
    """`body` has the source's vertices. They get back their weights on these of its bones."""
    weights = reframed.source.weights[:, list(bones)]
    gains = weights @ np.eye(len(skeleton))[skeleton.indices(list(bones.values()))]
    return reweighted(body, skeleton, weights @ np.eye(len(skeleton))[reframed.owners[list(bones)]], gains)
