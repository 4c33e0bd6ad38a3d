"""Strip real bodies of their rigs, rig them again, and compare with the artists' rigs.

python -m benchmarks.autorig DATA CACHE [--half 0|1] [--blender PYTHON SCRIPT] [--pictures]

SCRIPT takes a rigged file and writes a copy with Blender's automatic weights. Lengths are in % of the height.
--pictures draws each result in a walk and a swing, or what was found where it refused, in CACHE.
"""

import argparse
import io
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.artists import JOINTS, Artist, artist, listed, with_arms_lowered
from reframe.autorig.binding import AutoRig, RigHints, rig_mesh
from reframe.autorig.bones import BONES, skeleton_at
from reframe.autorig.picture import rig_picture
from reframe.autorig.pieces import Welded
from reframe.autorig.skin_weights import skin_weights
from reframe.autorig.solid import solid_of
from reframe.human_bones import reframe
from reframe.weights import shared_weights
from rig.arrays import FORWARD, UP, Floats, length
from rig.body import Body
from rig.formats.files import read_model
from rig.geometry.surface import vertex_areas
from rig.humanoid import Humanoid, SkinRegions
from rig.mesh import by_mesh, with_weights
from rig.skinning import posed, skin
from rig.trials import trial_poses
from tests.support.bare import stripped
from tests.support.pictures import contact_sheet

_WRONG = 8.0
_STRONG_POSES = [1, 3, 4]  # a run, a swing and a crouch
_TURNED = np.array([[-1.0, 0, 0], [0, 0, 1], [0, 1, 0]])  # as a file with Z up is read


@dataclass(frozen=True)
class Trial:
    rigged: bool
    error: float
    seconds: float
    wrong: bool


def trial(body: Body, hints: RigHints, turn: Floats) -> tuple[Trial, AutoRig]:
    start = time.process_time()
    rig = rig_mesh(stripped(body).moved(turn), hints)
    seconds = time.process_time() - start
    gaps = [length(rig.joints[name] @ turn - body.skeleton.position(name)) for name in JOINTS]
    error = float(100 * np.mean(gaps) / np.ptp(body.positions @ UP))
    assert rig.doubts or np.allclose(rig.body.weights.sum(axis=1), 1), "a vertex has no weight"
    wrong = not rig.doubts and (error > _WRONG or rig.turn[1] @ turn @ FORWARD < 0)
    return Trial(not rig.doubts, error, seconds, bool(wrong)), rig


def our_weights(body: Body) -> Floats:
    """On the artist's joints."""
    welded, heights = Welded.of(body), body.positions @ UP
    origin, height = body.skeleton.position("pelvis") * [1, 1, 0] + heights.min() * UP, np.ptp(heights)
    welded = replace(welded, positions=(welded.positions - origin) / height)
    places = body.skeleton.rest.positions[body.skeleton.indices(BONES)]
    joints = dict(zip(BONES, (places - origin) / height, strict=True))
    solid = solid_of(welded.positions, welded.triangles)
    table = skin_weights(solid, joints, welded, np.zeros(len(welded.positions), bool))[welded.points]
    ours = Body(skeleton_at(places), tuple(map(with_weights, body.meshes, by_mesh(table, body.meshes))))
    regions = SkinRegions.of(ours, Humanoid({name: bone for bone, name in enumerate(BONES)}, BONES, np.eye(3)))
    return shared_weights(regions, body.skeleton.rest.positions, BONES)


def skin_distance(body: Body, weights: Floats) -> float:
    """From the artist's skin in strong poses: the mean over the surface."""
    poses, rest = trial_poses(body.skeleton)[_STRONG_POSES], body.skeleton.rest
    gaps = length(skin(body.positions, weights - body.weights, rest, poses)).mean(axis=0)
    mean = np.average(gaps, weights=vertex_areas(body.positions, body.triangles))
    return float(100 * mean / np.ptp(body.positions @ UP))


def picture(rig: AutoRig) -> Image.Image:
    """Each bone's surface has its own colour."""
    if rig.doubts:
        return Image.open(io.BytesIO(rig_picture(rig, lambda way: "")))
    body = reframe(rig.body, rig.humanoid).body
    colours = body.weights @ np.column_stack(
        [np.random.default_rng(0).random((len(body.skeleton), 3)), np.ones(len(body.skeleton))]
    )
    meshes = [replace(mesh, colours=own) for mesh, own in zip(body.meshes, by_mesh(colours, body.meshes), strict=True)]
    poses = trial_poses(body.skeleton)
    return contact_sheet([posed(replace(body, meshes=(*meshes,)), poses[n]) for n in (0, 3)], size=300)


def measured(name: str, made: Artist, pictures: Path | None) -> dict[str, list]:
    row: dict[str, list] = {"no hint": [], "up and forward": [], "no hint, file with Z up": []}
    for pose, body in (("", made.body), ("_45", with_arms_lowered(made.body, 45))):
        result, rig = trial(body, RigHints(), np.eye(3))
        row["no hint"].append(result)
        told, hinted = trial(body, RigHints(UP, FORWARD), np.eye(3))
        row["up and forward"].append(told)
        lying, turned = trial(body, RigHints(), _TURNED)
        row["no hint, file with Z up"].append(lying)
        if pictures:
            picture(hinted).save(pictures / f"{name}{pose}.png")
        marks = " ".join(
            "WRONG" if t[-1].wrong else f"{t[-1].error:5.1f}" if t[-1].rigged else "    -" for t in row.values()
        )
        print(f"{name[:20]:20} {marks}", *{**turned.doubts, **rig.doubts}.values(), flush=True)
    tables = (our_weights(made.body), made.blender)
    return row | {"skin": [[np.nan if table is None else skin_distance(made.body, table) for table in tables]]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1))
    parser.add_argument("--blender", nargs=2)
    parser.add_argument("--pictures", action="store_true")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    bipeds, others = listed(options.data)
    groups: dict[str, list[dict[str, list]]] = {"Human shapes": [], "Others": []}
    for name in list(bipeds)[slice(None) if options.half is None else slice(options.half, None, 2)]:
        made = artist(*bipeds[name], options.cache, options.blender)
        groups["Human shapes" if made.is_human else "Others"].append(
            measured(name, made, options.cache if options.pictures else None)
        )
    for group, rows in groups.items():
        ours, blenders = np.mean([row.pop("skin")[0] for row in rows], axis=0)
        print(f"{group} ({len(rows)}): {ours:.2f} from the artist's skin, and Blender {blenders:.2f}")
        for case in rows[0]:
            trials = [one for row in rows for one in row[case]]
            rigged = [one for one in trials if one.rigged]
            print(
                f"  {case}: {len(rigged)} of {len(trials)} rigged, {sum(one.wrong for one in trials)} wrong, "
                f"error {np.mean([one.error for one in rigged]):.2f}, slowest {max(t.seconds for t in trials):.1f} s"
            )
    for path in others:
        print(f"{path.name}: {[*rig_mesh(stripped(read_model(path).body)).doubts.values()] or 'RIGGED'}")


if __name__ == "__main__":
    main()
