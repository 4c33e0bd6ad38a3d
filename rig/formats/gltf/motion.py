"""Read the transforms of glTF nodes, at rest and animated."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from rig.arrays import Floats, Ints
from rig.formats.gltf.document import GltfDocument, Json
from rig.formats.limits import STORED_KEYS, DamageError
from rig.formats.scene import Keys, Steps, affine, chain, require_finite
from rig.formats.takes import find_spans, hermite, unscaled
from rig.rotations import slerp, to_matrix, to_quaternion

_DEFAULTS = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


class _Track(NamedTuple):
    times: Floats  # (keys, 1)
    values: Floats


_Groups = Mapping[tuple[str, str], Mapping[int, _Track]]  # by property and interpolation, then by node


class GltfTransforms:
    def __init__(self, document: GltfDocument, places: Mapping[int, int], parents: Ints) -> None:
        self._document = document
        self._places = places
        self._parents = parents
        nodes = [document.item("nodes", index) for index in places]
        self._rest = {
            path: np.array([node.get(path) or default for node in nodes], float).reshape(len(nodes), len(default))
            for path, default in _DEFAULTS.items()
        }
        # The format forbids keys on a node that has a matrix, but exporters write them.
        self._with_matrix = [place for place, node in enumerate(nodes) if _has_matrix(node)]
        matrices = np.array([nodes[place]["matrix"] for place in self._with_matrix], float)
        self._matrices = require_finite(matrices.reshape(len(matrices), 4, 4).mT, "its nodes")
        axes = unscaled(self._matrices)
        self._rest["translation"][self._with_matrix] = self._matrices[:, :3, 3]
        self._rest["rotation"][self._with_matrix] = np.roll(to_quaternion(axes), -1, axis=-1)
        self._rest["scale"][self._with_matrix] = (axes * self._matrices[:, :3, :3]).sum(axis=1)
        self._is_unsheared = np.allclose(
            axes * self._rest["scale"][self._with_matrix, None], self._matrices[:, :3, :3], atol=1e-6
        )

    def worlds(self) -> Floats:
        return self._worlds(self._rest, set())

    def channels(self, animation: Json) -> list[tuple[int, str, Json]]:
        """The node, property and sampler of each channel that moves a node."""
        found = []
        for channel in animation.get("channels") or ():
            target = channel["target"]
            if target["path"] in _DEFAULTS and target.get("node") in self._places:
                found.append((self._places[target["node"]], target["path"], animation["samplers"][channel["sampler"]]))
        return found

    def keys(self, animation: Json) -> Keys | None:
        groups: dict[tuple[str, str], dict[int, _Track]] = defaultdict(dict)
        shared = cache(self._document.floats)
        for node, path, sampler in self.channels(animation):
            times, values = shared(sampler["input"]), self._document.floats(sampler["output"])
            interpolation = sampler.get("interpolation", "LINEAR")
            if times.shape[1] != 1 or values.shape != (
                len(times) * (3 if interpolation == "CUBICSPLINE" else 1),
                len(_DEFAULTS[path]),
            ):
                raise DamageError("a track's keys do not match its times")
            if len(times):
                groups[path, interpolation][node] = _Track(times, values)
        if not groups:
            return None
        each = [track.times for tracks in groups.values() for track in tracks.values()]
        STORED_KEYS.check(sum(map(len, each)))
        times = np.concatenate([*{id(times): times for times in each}.values()])
        steps = partial(self._steps, groups) if self._is_unsheared else None
        return Keys(float(times.min()), float(times.max()), partial(self._sample, groups), steps)

    def _sample(self, groups: _Groups, times: Floats) -> Floats:
        return self._worlds(self._values(groups, times), {node for tracks in groups.values() for node in tracks})

    def _steps(self, groups: _Groups, times: Floats) -> Steps:
        values = self._values(groups, times)
        return Steps(values["rotation"].take([3, 0, 1, 2], axis=-1), values["translation"], values["scale"])

    def _values(self, groups: _Groups, times: Floats) -> dict[str, Floats]:
        values = {path: np.repeat(rest[None], len(times), axis=0) for path, rest in self._rest.items()}
        for (path, interpolation), tracks in groups.items():
            values[path][:, list(tracks)] = _interpolate(list(tracks.values()), interpolation, times)
        return values

    def _worlds(self, values: Mapping[str, Floats], animated: set[int]) -> Floats:
        linear = to_matrix(np.roll(values["rotation"], 1, axis=-1)) * values["scale"][..., None, :]
        local = affine(linear, values["translation"])
        for node, matrix in zip(self._with_matrix, self._matrices, strict=True):
            if node not in animated:
                local[..., node, :3, :] = matrix[:3]
        return chain(local, self._parents)


def _has_matrix(node: Json) -> bool:
    """Some exporters write an identity matrix beside the real translation, rotation and scale."""
    return bool(node.get("matrix")) and not (_DEFAULTS.keys() & node and node["matrix"] == np.eye(4).ravel().tolist())


def _interpolate(tracks: Sequence[_Track], interpolation: str, times: Floats) -> Floats:
    """The values (frames, tracks, width) of tracks of one kind."""
    values = require_finite(np.concatenate([track.values for track in tracks], dtype=float), "its keys")
    # Exporters key every property of every bone, and most with two equal keys.
    if {len(track.values) for track in tracks} == {2} and np.array_equal(values[::2], values[1::2]):
        return values[None, ::2]
    spans = find_spans([track.times for track in tracks], times)
    t = spans.fractions[..., None]
    if interpolation == "CUBICSPLINE":
        arriving, points, leaving = values[0::3], values[1::3], values[2::3]
        seconds = spans.seconds[..., None]
        slopes = leaving[spans.before] * seconds, arriving[spans.after] * seconds
        return hermite(points[spans.before], *slopes, points[spans.after], t)
    start = values.take(spans.before, axis=0)
    if interpolation == "STEP" or not t.any():
        return start
    end = values.take(spans.after, axis=0)
    return slerp(start, end, spans.fractions) if values.shape[1] == 4 else start + t * (end - start)
