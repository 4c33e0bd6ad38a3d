"""Tails in every converted clip, measured on the built packages: python -m benchmarks.tails [FOLDER]

FOLDER keeps the inputs and the builds between runs.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import racekit
from benchmarks.inputs import Inputs, real, write_recipe
from rig.humanoid import TAIL_LEG
from rig.rotations import degrees_between
from tests.support.real_data import DATA
from tests.support.tails import depths_in_body, points_on, tail_bones, wave_travel
from tpactool import AssetIndex, kinds, read_body, read_clip, read_skeleton
from tpactool.formats import ClipRecord

_EVERY_CLIP, _EVERY_FRAME = 20, 12  # for the depth in the body, which is slow to measure


def delivered(folder, name, model, settings=""):
    """The body, and each clip with its record, but for adders and ropes."""
    built = racekit.build_race(write_recipe(folder / name, model, settings), game=Inputs(folder).game_with_clips())
    print(name, "audit:", sorted({finding.rule for finding in built.audit.findings}))
    index = AssetIndex.of_modules([built.module])
    skeleton = read_skeleton(index.load(index.of_kind(kinds.SKELETON)[0]))
    items = (index.load(entry) for entry in index.of_kind(kinds.CLIP) if not entry.name.endswith(("_adder", "_weapon")))
    body = read_body(index, skeleton, [f"{name}_body"])
    return body, ((ClipRecord.of(item), read_clip(item, skeleton)) for item in items)


def kept_tail(body, clips):
    tail, lowest, jumps, depths, swims = tail_bones(body), [], [0.0], [], 0
    for number, (record, clip) in enumerate(clips):
        if clip.origins[:, 0, 2].min() < 0:
            swims += 1
        else:
            lowest.append(points_on(body, tail, clip)[..., 2].min())
        if record.usage("bip_mov_ik") or "cyclic" in record.flags:
            jumps.append(degrees_between(*clip.rotations[[0, -1]][:, tail]).max())
        if number % _EVERY_CLIP == 0:
            depths += depths_in_body(body, clip, _EVERY_FRAME).tolist()
    print(f"  {len(lowest)} clips, and {swims} that swim: {-1e3 * min(lowest):.1f} mm under the ground at most")
    print(f"  {len(jumps) - 1} loops jump by {max(jumps):.2f}° at most")
    shares = ", ".join(f"over {cm} cm on {np.mean(np.array(depths) > cm / 100):.1%}" for cm in (1, 3))
    print(f"  in the body on {len(depths)} frames: {shares}, {100 * max(depths):.1f} cm at most")


def lying_tail(body, clips):
    gaps = []
    for record, clip in clips:
        path = points_on(body, TAIL_LEG, clip)
        gaps.append(np.abs(path[..., 2].min(axis=1)).max())
        if clip.name.endswith("_walk_forward_unarmed"):
            off = wave_travel(body, clip) / record.usage("bip_mov_ik").values[0] - 1
            print(f"  walk: bends by {100 * np.ptp(path[..., 0], axis=0).max():.0f} cm, wave {off:+.1%} off its travel")
    print(f"  {len(gaps)} clips: the belly is {1e3 * max(gaps):.1f} mm off the ground at most")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(sys.argv[1] if sys.argv[1:] else scratch)
        kept_tail(*delivered(home, "lizard", "lizard", 'layout = "whole"\nkeep_bones = ["tail*"]'))
        kept_tail(*delivered(home, "kaiju", real(DATA / "bodies/m2m_kaiju.glb"), 'layout = "whole"\nkeep_bones = true'))
        lying_tail(*delivered(home, "serpent", "serpent", 'layout = "whole"'))
