"""Every real clip onto every real humanoid, measured on the written files: python -m benchmarks.clips"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.inputs import REAL_CLIPS, Inputs
from racekit.api.retarget import retarget_clips
from racekit_common.errors import RacekitError
from rig.formats.files import READ_SUFFIXES
from tests.support.real_data import DATA

LIMITS = {"foot error, mm": 5, "slide, mm": 1, "under ground, mm": 10, "jump, degrees": 15}


def quality(folder):
    print(f"{'Worst (clips over the limit)':40}", *(f"{name:>18}" for name in LIMITS))
    rigs = [path for path in sorted((DATA / "rigs").rglob("*")) if path.suffix in READ_SUFFIXES]
    everything = []
    for rig in [Inputs(folder).troll_skeleton(".fbx"), *rigs]:
        try:
            clips = retarget_clips(REAL_CLIPS, rig, folder / "out.fbx").clips
        except RacekitError:
            continue  # no humanoid
        measures = [clip.measures for clip in clips if clip.measures and clip.measures.feet]
        rows = np.array([[1e3 * m.feet.error, 1e3 * m.feet.slide, 1e3 * m.feet.penetration, m.jump] for m in measures])
        everything.append(rows)
        over = (rows > list(LIMITS.values())).sum(axis=0)
        print(f"{rig.name:40}", *(f"{a:13.1f} ({b:2})" for a, b in zip(rows.max(axis=0), over, strict=True)))
    rows = np.concatenate(everything)
    print(
        f"{len(rows)} pairs on {len(everything)} rigs; within the limits:", (rows <= list(LIMITS.values())).sum(axis=0)
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        quality(Path(scratch))
