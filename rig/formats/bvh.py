"""Read a BVH motion capture file into a Scene."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, takewhile

import numpy as np

from rig.arrays import Floats, Ints
from rig.formats.euler import euler_matrices
from rig.formats.limits import NODE_FRAMES, NODES, DamageError
from rig.formats.scene import Y_UP_TO_ENGINE, Keys, Motion, Scene, affine, chain, require_finite
from rig.formats.takes import find_spans
from rig.rotations import slerp, to_matrix, to_quaternion

# The format names no unit, so take the usual one that makes the skeleton nearest to a person's size.
_UNITS = (1.0, 0.1, 0.0254 / 0.45, 0.0254, 0.01, 0.001)  # the third is that of Carnegie Mellon's library
_PERSON = 2.3  # metres along the bones from a toe to a fingertip, which no rest pose changes


@dataclass
class _Joint:
    name: str
    parent: int
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    channels: list[str] = field(default_factory=list)


def read_bvh(data: bytes) -> Scene:
    lines = data.decode(json.detect_encoding(data), errors="replace").splitlines()
    split = next((number for number, line in enumerate(lines) if line.strip().upper() == "MOTION"), None)
    if split is None:
        raise DamageError("it is cut short")
    joints = _hierarchy(iter(" ".join(lines[:split]).replace("{", " { ").replace("}", " } ").split()))
    parents = np.array([joint.parent for joint in joints], dtype=np.intp)
    offsets = require_finite(np.array([joint.offset for joint in joints]), "its offsets")
    worlds = chain(affine(np.tile(np.eye(3), (len(joints), 1, 1)), offsets), parents)
    size = max(_longest_path(parents, offsets), 1e-9)
    return Scene(
        names=[joint.name for joint in joints],
        parents=parents,
        worlds=worlds,
        to_engine=Y_UP_TO_ENGINE * min(_UNITS, key=lambda unit: abs(np.log(size * unit / _PERSON))),
        joints=range(len(joints)),
        motions=[Motion("", partial(_keys, joints, parents, lines[split + 1 :]))],
    )


def _longest_path(parents: Ints, offsets: Floats) -> float:
    below, longest = np.zeros(len(parents)), 0.0
    for joint in np.flatnonzero(parents >= 0)[::-1]:
        parent, reach = parents[joint], below[joint] + float(np.linalg.norm(offsets[joint]))
        longest, below[parent] = max(longest, below[parent] + reach), max(below[parent], reach)
    return longest


def _hierarchy(words: Iterator[str]) -> list[_Joint]:
    joints: list[_Joint] = []
    opened = [-1]
    for word in map(str.upper, words):
        if word in ("ROOT", "JOINT", "END"):
            name = " ".join(takewhile(lambda part: part != "{", words))
            joints.append(_Joint(f"{joints[opened[-1]].name}_end" if word == "END" else name, opened[-1]))
            opened.append(len(joints) - 1)
            NODES.check(len(joints))
        elif word == "OFFSET":
            joints[opened[-1]].offset = [float(next(words, "")) for _ in range(3)]
        elif word == "CHANNELS":
            joints[opened[-1]].channels = [name.lower() for name in islice(words, int(next(words, "")))]
        elif word == "}":
            opened.pop()
    if opened != [-1] or not joints:
        raise DamageError("its hierarchy is incomplete")
    return joints


def _keys(joints: Sequence[_Joint], parents: Ints, lines: Sequence[str]) -> Keys | None:
    frames, step, *rows = (line for line in lines if line.strip())
    count, seconds = int(frames.rpartition(":")[2]), float(step.rpartition(":")[2])
    width = sum(len(joint.channels) for joint in joints)
    if count <= 0 or not width:
        return None
    if len(rows) < count:
        raise DamageError(f"it is cut short, at {len(rows):,} of {count:,} frames")
    if not seconds > 0:
        raise DamageError("its frame time is not above 0")
    # The frame time is printed short, as 0.0333 or 0.008333, which would drift over a long take.
    if abs(round(1 / seconds) * seconds - 1) < 5e-4:
        seconds = 1 / round(1 / seconds)
    NODE_FRAMES.check(count * len(joints) // 4)
    table = require_finite(np.loadtxt(rows[:count], ndmin=2, comments=None).reshape(count, width), "its keys")
    return Keys(0, (count - 1) * seconds, partial(_sample, joints, parents, table, seconds))


def _sample(joints: Sequence[_Joint], parents: Ints, table: Floats, seconds: float, times: Floats) -> Floats:
    spans = find_spans([np.arange(len(table)) * seconds], times)
    (start, origins), (end, next_origins) = (_pose(joints, table[keys[:, 0]]) for keys in (spans.before, spans.after))
    origins += spans.fractions[..., None] * (next_origins - origins)
    return chain(affine(to_matrix(slerp(start, end, spans.fractions)), origins), parents)


def _pose(joints: Sequence[_Joint], rows: Floats) -> tuple[Floats, Floats]:
    """Local rotations and origins. A position channel replaces the offset; the last rotation listed acts first."""
    turns = np.empty((len(rows), len(joints), 3, 3))
    origins = np.tile(np.array([joint.offset for joint in joints]), (len(rows), 1, 1))
    columns = iter(rows.T)
    for number, joint in enumerate(joints):
        degrees = np.zeros((len(rows), 3))
        for channel, column in zip(joint.channels, columns, strict=False):
            if channel[1:] in ("position", "rotation"):
                (degrees if channel[1:] == "rotation" else origins[:, number])[:, "xyz".index(channel[0])] = column
        listed = [channel[0] for channel in reversed(joint.channels) if channel[1:] == "rotation"]
        turns[:, number] = euler_matrices(degrees, "".join(dict.fromkeys([*listed, *"xyz"])))
    return to_quaternion(turns), origins
