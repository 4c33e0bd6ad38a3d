"""Packages for tests: the real human masters, and small items built in memory."""

from functools import cache

import numpy as np

from racekit_common.files import write_file
from rig.arrays import unit
from rig.clip import Clip
from rig.geometry.surface import vertex_normals
from rig.human import HUMAN
from rig.mesh import Material, Mesh
from rig.ragdoll import BonePhysics, Capsule, Joint, Physics
from tests.support.real_data import SORCERERS
from tpactool import kinds
from tpactool.animations import clip_item, master_item, read_master
from tpactool.bodies import body_items
from tpactool.formats.clip import ClipRecord, Usage
from tpactool.formats.master import MasterRecord
from tpactool.guids import stable_guid
from tpactool.layout import module_chunks
from tpactool.meshes import MeshPart
from tpactool.package import Package, package_chunks, read_package
from tpactool.skeletons import skeleton_item


@cache
def _human_masters():
    masters = [item for item in read_package(SORCERERS).items if item.kind == kinds.MASTER]
    return [read_master(item, HUMAN) for item in masters if MasterRecord.of(item).skeleton == kinds.HUMAN_SKELETON]


def human_masters():
    """Four clips that the Kit imported for `human_skeleton`. Frame 0 of each is near the rest pose."""
    return list(_human_masters())


def write_package(path, items):
    """Write the items as one package, and return its path."""
    write_file(path, package_chunks(Package.of(stable_guid("tests", bytes(16), path.name), items)))
    return path


def sheet(name="sheet", side=4, bones=(1, 2), material=None):
    """A square of `side` x `side` vertices in the XZ plane, rippled along Y. Its weight moves up from bone to bone."""
    u, v = (axis.ravel() / (side - 1) for axis in np.meshgrid(np.arange(side), np.arange(side)))
    positions = np.column_stack([u, 0.05 * np.sin(6 * u), 1 - v])
    cells = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).ravel()
    triangles = np.concatenate([cells[:, None] + [0, side, 1], cells[:, None] + [1, side, side + 1]])
    return Mesh(
        name,
        positions,
        vertex_normals(positions, triangles),
        np.column_stack([u, v]),
        triangles,
        np.tile(bones, (len(u), 1)),
        np.column_stack([v, 1 - v]),
        material or Material("cloth", (0.5, 0.2, 0.1, 1.0)),
    )


def wiggle(frames=12, skeleton=HUMAN, seed=0):
    """A clip in which every bone turns at random, further on each frame."""
    random = np.random.default_rng(seed)
    rotations = unit(skeleton.rotations + random.normal(0, 0.1, (frames, len(skeleton), 4)).cumsum(axis=0))
    return Clip.from_root_motion("wiggle", skeleton, rotations, random.normal(0, 0.3, (frames, 3)))


def small_physics():
    capsule = Capsule(np.array([[0, 0, 0], [0.25, 0, 0.0]]), 0.125)
    bones = [BonePhysics(name) for name in HUMAN.names]
    bones[1] = BonePhysics("l_thigh", "biped_thigh_l", "legs", True, 8.0, capsule, capsule, 0.25)
    frame = np.array([0.5, 0.5, 0.5, 0.5]), np.zeros(3)
    joints = (
        Joint(
            "d6",
            "hip",
            "l_thigh",
            "pelvis",
            *frame,
            (-0.25, 0.5),
            (0.75, 1.0),
            ("locked",) * 3 + ("limited",) * 3,
            0.125,
        ),
        Joint("ik", "knee", "l_calf", "l_thigh", *frame, (-0.25, 0.5), (0.75, 1.0)),
        Joint("hinge", "toe", "l_toe0", "l_foot", *frame, (-0.25, 0.5)),
    )
    return Physics(tuple(bones), joints, bounds_padding=0.25)


@cache
def race_items(module="Troll"):
    """One item or more of each type that a race has."""
    skeleton = skeleton_item(module, "troll_skeleton", HUMAN, small_physics())
    master = master_item(module, "troll_take", wiggle(), HUMAN, skeleton.guid)
    record = ClipRecord(duration=0.5, start=1, end=11, flags=("cyclic",), usages=(Usage(kind="blend", values=(0, 1)),))
    clip = clip_item(module, "troll_walk", record, master, wiggle(), HUMAN)
    return (skeleton, master, clip, *body_items(module, {"troll_body": [MeshPart(sheet())]}, len(HUMAN)))


def module_files(module, items, **layout):
    return {path: b"".join(chunks) for path, chunks in module_chunks(module, items, **layout).items()}


def write_module(folder, items, **layout):
    """Write the items as a module's asset folders, and return the module's folder."""
    for path, chunks in module_chunks(folder.name, items, **layout).items():
        write_file(folder / path, chunks)
    return folder
