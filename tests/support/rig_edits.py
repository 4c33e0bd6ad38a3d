"""Small changes to a made-up rig."""

from dataclasses import replace

import numpy as np

from rig.arrays import RIGHT
from rig.body import Body
from rig.humanoid.bone_map import find_humanoid
from rig.humanoid.props import held_vertices
from rig.rotations import about, multiply
from rig.skeleton import Pose, Skeleton
from rig.skinning import posed


def mapped_names(body, *arguments, **options):
    return {role: body.skeleton.names[bone] for role, bone in find_humanoid(body, *arguments, **options).roles.items()}


def renamed(body, rename):
    return Body(replace(body.skeleton, names=tuple(map(rename, body.skeleton.names))), body.meshes)


def reposed(body, swings):
    """The body with some bones swung forward by so many degrees."""
    skeleton = body.skeleton
    rotations = skeleton.rotations.copy()
    for name, degrees in swings.items():
        bone = skeleton.index(name)
        rotations[bone] = multiply(rotations[bone], about(RIGHT @ skeleton.rest.axes[bone], np.radians(degrees)))
    return posed(body, skeleton.pose(rotations))


def without(body, names, with_their_skin=False):
    """The body less these bones. Their children, and their skin if it stays, go to the nearest bone above."""
    skeleton = body.skeleton
    kept = [bone for bone, name in enumerate(skeleton.names) if name not in names]
    lineages = ([bone, *skeleton.ancestors(bone)] for bone in range(len(skeleton)))
    new = np.array([*(next((kept.index(b) for b in lineage if b in kept), -1) for lineage in lineages), -1])
    rest = Pose(skeleton.rest.axes[kept], skeleton.rest.positions[kept])
    meshes = body.meshes
    if with_their_skin:
        meshes = [mesh.part(mesh.weight_on(kept)[mesh.triangles].min(axis=1) > 0.5) for mesh in meshes]
    return Body(
        Skeleton.from_pose([skeleton.names[bone] for bone in kept], new[skeleton.parents[kept]], rest),
        tuple(replace(mesh, bones=np.maximum(new[mesh.bones], 0)) for mesh in meshes),
    )


def held_props(body, humanoid):
    """The numbers of the meshes that are wholly held."""
    held = np.split(held_vertices(body, humanoid), np.cumsum([len(mesh.positions) for mesh in body.meshes], dtype=int))
    return tuple(number for number, flags in enumerate(held[:-1]) if flags.all())
