"""Find a file's head and hands: by the bones that their skin follows, and else by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from racekit.channels.model_file import ModelFile, ModelObject
from racekit.channels.names import names_feature, names_gear, names_hands, names_head
from racekit.source import recognise
from rig.arrays import Bools
from rig.errors import RacekitError
from rig.human import SIDES, arm, grip
from rig.humanoid.props import held_vertices
from rig.humanoid.roles import Humanoid

# The least skin that makes a head, or a hand, over the square of the skeleton's size. A man has 0.04, and 0.015.
_LEAST_HEAD, _LEAST_HAND = 0.006, 0.002
_A_PART = 0.1  # of all that skin: an object with less has only a collar or a cuff
_HAND_ROLES = tuple(name for side in SIDES for name in (arm(side)[2], grip(side)))


@dataclass(frozen=True, eq=False)
class Region:
    """A head, or a pair of hands."""

    objects: tuple[ModelObject, ...]  # that get the keys; none if the file has no such region
    vertices: Bools  # of the body
    humanoid: Humanoid | None  # None if it was not found by its bones


def find_rig(file: ModelFile, bones: Mapping[str, str]) -> Humanoid | None:
    try:
        return recognise(file.model, file.path, bones)
    except RacekitError:
        if bones:
            raise
        return None


def find_head(file: ModelFile, humanoid: Humanoid | None) -> Region:
    if humanoid and (skull := _following(file, humanoid, ["head"])).any():
        positions = file.body.positions
        inside = ((positions >= positions[skull].min(axis=0)) & (positions <= positions[skull].max(axis=0))).all(axis=1)
        loose = inside & ~np.concatenate([mesh.weights.any(axis=1) for mesh in file.body.meshes])
        loose |= file.vertices_of(one for one in file.shown if loose[one.rows].mean() > 0.5)
        vertices = _following(file, humanoid, ["neck", "head"]) | loose
        found = _holders(file, skull | loose, vertices, _LEAST_HEAD)
        if all(names_gear(one.name) for one in found):
            found = ()
        if any(vertices[one.rows].any() for one in file.named or found):
            # The eyes alone are no head: they take their shapes from the face around them.
            is_face = file.areas[skull & file.vertices_of(file.named)].sum() > 2 * _A_PART * file.areas[skull].sum()
            context = file.named if is_face else (*file.named, *found)
            return Region(file.named or found, vertices & file.vertices_of(context), humanoid)
    heads = [one for one in file.shown if names_head(one.name)]
    features = [one for one in file.shown if names_feature(one.name)]
    if not heads and not humanoid and names_head(file.path.stem):
        heads = file.shown
    by_name = tuple(one for one in file.shown if heads and one in heads + features)
    only_features = all(one in features for one in file.named)
    return Region(file.named or by_name, file.vertices_of((*file.named, *by_name * only_features)), None)


def find_hands(file: ModelFile, humanoid: Humanoid | None) -> Region:
    if humanoid:
        vertices = _following(file, humanoid, _HAND_ROLES) & ~held_vertices(file.body, humanoid)
        objects = file.named or _holders(file, vertices, vertices, _LEAST_HAND)
        if (vertices := vertices & file.vertices_of(objects)).any():
            return Region(objects, vertices, humanoid)
    by_name = (one for one in file.shown if names_hands(one.name) or (not humanoid and names_hands(file.path.stem)))
    objects = file.named or tuple(by_name)
    return Region(objects, file.vertices_of(objects), None)


def _following(file: ModelFile, humanoid: Humanoid, roles: Sequence[str]) -> Bools:
    """The vertices of the triangles that mostly follow these roles' bones."""
    bones = np.flatnonzero([owner in roles for owner in humanoid.owners])
    shares = np.concatenate([np.empty(0), *(mesh.weight_on(bones) for mesh in file.body.meshes)])
    triangles = file.body.triangles
    return np.bincount(triangles[shares[triangles].mean(axis=1) > 0.5].ravel(), minlength=len(shares)) > 0


def _holders(file: ModelFile, core: Bools, whole: Bools, least: float) -> tuple[ModelObject, ...]:
    """The objects that have a good part of the core, or that touch it and lie mostly in the whole."""
    areas = file.areas * core
    if areas.sum() < least * np.ptp(file.body.skeleton.rest.positions, axis=0).max() ** 2:
        return ()
    return tuple(
        one
        for one in file.shown
        if areas[one.rows].sum() > _A_PART * areas.sum() or (core[one.rows].any() and whole[one.rows].mean() > 0.5)
    )
