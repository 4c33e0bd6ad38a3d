"""Real game, Kit and model files. They are other people's work, so they live outside the project."""

import os
from pathlib import Path

import pytest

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
