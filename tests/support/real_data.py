"""Real game, Kit and model files. They are other people's work, so they live outside the project."""

import os
from pathlib import Path

import numpy as np
import pytest

from rig.rotations import to_quaternion
from rig.skeleton import Skeleton

DATA = Path(os.environ.get("RACEKIT_TEST_DATA") or Path(__file__).parents[3] / "shared" / "data")
GAME = DATA / "game" / "v1.3.4"
SORCERERS = DATA / "corpus" / "BRE-Devlopment+BRE_RP" / "DsAssetPackages" / "sorcerers.tpac"
BLENDER_PYTHON = os.environ.get("RACEKIT_BLENDER_PYTHON")

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the real files are absent")
needs_blender = pytest.mark.skipif(
    not (BLENDER_PYTHON and DATA.is_dir()), reason="RACEKIT_BLENDER_PYTHON does not name a Python with bpy"
)


def rig_file(name):
    """The real rig with this file name. The path does not exist when the data is absent."""
    return next((DATA / "rigs").rglob(name), DATA / "rigs" / name)


HUMAN_SHAPES = (
    "human-male.glb", "human-female.glb", "human-sintel.glb", "human-base-animations.glb", "mannequiny-0.3.0.glb",
    "cryptovoxels.vrm", "arnaud.fbx", "skeleton.fbx", "Male_Adult_01.fbx",
)  # fmt: skip
# Cartoons and monsters, and a witch whose hat brim no capsule can follow.
OTHER_SHAPES = (
    "Orc.gltf", "Goblin_Male.gltf", "human-bunny.glb", "human-zombie.glb", "cesium_man.gltf", "CesiumMan.glb",
    "Character_HumanoidRig.glb", "Witch.glb", "Orc.fbx", "KnightCharacter.fbx", "Skeleton.fbx",
)  # fmt: skip
HUMANOIDS = {name: name in HUMAN_SHAPES for name in HUMAN_SHAPES + OTHER_SHAPES}


def published_skeleton(name):
    """A skeleton from a table of rest frames: per bone its parent, its three axes and its origin."""
    rows = [line.split("\t") for line in (DATA / "skeletons" / f"{name}.tsv").read_text().splitlines()[1:]]
    names = tuple(row[0] for row in rows)
    numbers = np.array([row[2:] for row in rows], dtype=float).reshape(-1, 4, 3)
    parents = np.array([names.index(row[1]) if row[1] in names else -1 for row in rows])
    return Skeleton(names, parents, to_quaternion(numbers[:, :3].mT), numbers[:, 3])
