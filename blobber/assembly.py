"""A body and its parts as one model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from blobber.contract import ARMS, HUMAN_ROLES, LEGS, bone_numbers, sections_of, spelled
from blobber.creature import Anchor, Box, Creature, anchor_of
from racekit_common import RacekitError
from rig import Body, Clip, Mesh, Model, Pose, Skeleton, Take, weight_table, with_weights
from rig.arrays import smoothstep
from rig.formats import unique_names


@dataclass(frozen=True, eq=False)
class Assembly:
    model: Model
    roles: Mapping[str, str]  # the human's role -> bone name; a role that no bone plays is absent
    weapon: Anchor | None  # a weapon lies along its Z
    has_arms: bool
    has_legs: bool
    slots: tuple[Box, ...]
    other_heads: tuple[tuple[Mesh, ...], ...]  # placed and weighted as the first is
    styles: tuple[Mesh, ...] = ()  # the hair and beards that are not worn, in the model's space and on its bones


def assemble(creature: Creature) -> Assembly:
    model = with_tail(creature, with_head(creature, 0))
    skeleton, own = model.body.skeleton, creature.body.body.skeleton
    numbers, sections = bone_numbers(own.names), sections_of(own.names)
    worn = tuple(_draped(mesh, model.body) for mesh in model.body.meshes)
    weapon = creature.manifest.sockets.get("weapon")
    return Assembly(
        replace(model, body=Body(skeleton, worn)),
        {role: own.names[numbers[bone]] for role, bone in HUMAN_ROLES.items() if bone in numbers},
        anchor_of(weapon, own) if weapon else None,
        ARMS in sections,
        LEGS in sections,
        tuple(Box(slot.kind, anchor_of(slot, own), np.array(slot.size)) for slot in creature.manifest.slots),
        tuple(_other_head(creature, number, skeleton) for number in range(1, len(creature.heads))),
        tuple(_draped(mesh, model.body) for mesh in creature.styles),
    )


def is_hair(mesh: Mesh) -> bool:
    return mesh.kind in ("hair", "beard")


def _draped(mesh: Mesh, body: Body) -> Mesh:
    """Generated hair, with what hangs below the head handed to the neck and chest: bones that a head's file lacks."""
    if not is_hair(mesh):
        return mesh
    skeleton = body.skeleton
    head = skeleton.index("head")
    skin = next(each for each in body.meshes if each.name == "head").positions[:, 2]
    below = (skin.min() - mesh.positions[:, 2:]) / np.ptp(skin)  # in heights of the head
    neck, chest = np.eye(len(skeleton))[[skeleton.parents[head], skeleton.index("chest")]]
    table = weight_table(mesh.bones, mesh.weights, len(skeleton))
    table += smoothstep(0, 0.45, below) * (neck + smoothstep(0.1, 0.6, below) * (chest - neck) - table)
    return with_weights(mesh, table)


def with_head(creature: Creature, number: int) -> Model:
    """The body wearing one of its heads, whose meshes come after the body's."""
    if not creature.heads:
        return creature.body
    head, part, neck = creature.heads[number], creature.manifest.parts.heads[number], _socket(creature, "neck")
    size = creature.manifest.sockets["neck"].size
    if size is None:
        raise RacekitError("The neck socket has no size.", "Give it one: half width, head height and half depth.")
    drawn = part.height or float(head.body.positions[:, 2].max())
    if not 0.01 <= drawn / size[1] <= 1000:
        raise RacekitError(
            f"{part.model} is {drawn:.3f} m high above its origin, and the neck's head height is {size[1]:.3f} m.",
            "Export the head upright, with its origin at the neck point.",
        )
    return _attach(creature.body, head, neck, size[1] / drawn)


def with_tail(creature: Creature, host: Model) -> Model:
    return _attach(host, creature.tail, _socket(creature, "tail"), 1.0) if creature.tail else host


def _socket(creature: Creature, name: str) -> Anchor:
    if name not in creature.manifest.sockets:
        raise RacekitError(
            f'The manifest has a part for the socket "{name}", and no such socket.', "Add it to sockets."
        )
    return anchor_of(creature.manifest.sockets[name], creature.body.body.skeleton)


def _other_head(creature: Creature, number: int, skeleton: Skeleton) -> tuple[Mesh, ...]:
    worn = with_head(creature, number).body
    known, neck = bone_numbers(skeleton.names), skeleton.index(_socket(creature, "neck").bone)
    numbers = np.array([known.get(spelled(name), neck) for name in worn.skeleton.names])
    return tuple(replace(mesh, bones=numbers[mesh.bones]) for mesh in worn.meshes[len(creature.body.body.meshes) :])


def _attach(host: Model, part: Model, socket: Anchor, scale: float) -> Model:
    """A root of the part that has the name of the socket's bone is that bone. The others hang from it."""
    base, placed = host.body.skeleton, part.body.moved(socket.axes, scale, socket.origin)
    own, seat = placed.skeleton, base.index(socket.bone)
    is_seat = [
        parent < 0 and spelled(name) == spelled(socket.bone)
        for name, parent in zip(own.names, own.parents, strict=True)
    ]
    added = np.flatnonzero(np.logical_not(is_seat))
    numbers = np.full(len(own) + 1, seat)  # The last is for -1, no bone.
    numbers[added] = len(base) + np.arange(len(added))
    parents = np.concatenate([base.parents, numbers[own.parents[added]]])

    def joined(pose: Pose) -> Pose:
        frames = pose.positions.shape[:-2]
        axes = np.broadcast_to(base.rest.axes, (*frames, len(base), 3, 3))
        positions = np.broadcast_to(base.rest.positions, (*frames, len(base), 3))
        return Pose(
            np.concatenate([axes, pose.axes[..., added, :, :]], axis=-3),
            np.concatenate([positions, pose.positions[..., added, :]], axis=-2),
        )

    skeleton = Skeleton.from_pose(
        unique_names([*base.names, *(own.names[b] for b in added)], "bone"), parents, joined(own.rest)
    )

    def merged(take: Take) -> Clip:
        clip = take.load()
        rotations, origins = (
            np.repeat(rest[None], len(clip), axis=0) for rest in (skeleton.rotations, skeleton.origins)
        )
        scaled = clip.scaled_bones
        if twin := next((other.load() for other in part.takes if other.name.lower() == take.name.lower()), None):
            pose = twin.poses(part.body.skeleton)[np.rint(np.linspace(0, len(twin) - 1, len(clip))).astype(int)]
            pose = Pose(socket.axes @ pose.axes, scale * pose.positions @ socket.axes.T + socket.origin)
            rotations, origins = joined(pose).local(parents)
            scaled += twin.scaled_bones
        rotations[:, : len(base)], origins[:, : len(base)] = clip.rotations, clip.origins
        return replace(clip, rotations=rotations, origins=origins, scaled_bones=scaled)

    def bound(mesh: Mesh) -> Mesh:
        if not mesh.weights.any():
            rigid = np.ones((len(mesh.positions), 1))
            return replace(mesh, bones=np.full(rigid.shape, seat), weights=rigid)
        return replace(mesh, bones=numbers[mesh.bones], parented=False)

    meshes = (*host.body.meshes, *map(bound, placed.meshes))
    takes = tuple(Take(take.name, partial(merged, take)) for take in host.takes)
    return Model(Body(skeleton, meshes), takes, notes=host.notes + part.notes)
