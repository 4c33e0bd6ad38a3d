"""Read FBX takes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from rig.arrays import Floats
from rig.formats.fbx.curves import Curve, CurveReader, constant_curve, evaluate
from rig.formats.fbx.document import FbxDocument, FbxObject
from rig.formats.fbx.transforms import ROTATION, SCALING, VECTORS, FbxTransforms
from rig.formats.scene import Keys, Motion
from rig.rotations import slerp, to_matrix, to_quaternion

AXES = ("d|X", "d|Y", "d|Z")
_DEFAULT_TAKE = "Take 001"  # Autodesk's programs write it whether or not anything moves
_ADDITIVE = 0
_ALWAYS = -1e9  # the time given to a value that has no key, so that it does not count toward the take's length


class _Channel(NamedTuple):
    node: int
    axis: int
    curve: Curve


@dataclass(frozen=True, eq=False)
class _TakeLayer:
    channels: Mapping[str, Sequence[_Channel]]  # by the name of the vector
    additive: bool
    weight: float


class Takes:
    def __init__(self, document: FbxDocument, places: Mapping[int, int], transforms: FbxTransforms) -> None:
        self._document = document
        self._places = places
        self._transforms = transforms

    def motions(self) -> list[Motion]:
        stacks = self._document.all("AnimationStack")
        return [
            Motion(s.name, partial(self._keys, s)) for s in stacks if s.name != _DEFAULT_TAKE or self._has_curves(s)
        ]

    def animated(self) -> list[int]:
        return [node for layer in self._document.all("AnimationLayer") for node, _, _ in self._driven(layer)]

    def _has_curves(self, stack: FbxObject) -> bool:
        layers = self._document.sources(stack.id, "AnimationLayer")
        return any(self._document.slots(group.id) for layer in layers for _, _, group in self._driven(layer))

    def _driven(self, layer: FbxObject) -> Iterator[tuple[int, str, FbxObject]]:
        """The node, vector and group of curves of everything that a layer drives."""
        for group in self._document.sources(layer.id, "AnimationCurveNode"):
            for target, vector in self._document.targets(group.id):
                if vector in VECTORS and target in self._places:
                    yield self._places[target], vector, group

    def _keys(self, stack: FbxObject) -> Keys | None:
        items = self._document.sources(stack.id, "AnimationLayer")
        reader = CurveReader(self._document.ticks_per_second)
        layers = [self._layer(item, reader) for item in items if not item.properties.get("Mute")]
        each = [one.curve.times for layer in layers for channels in layer.channels.values() for one in channels]
        times = np.concatenate([[], *{id(times): times for times in each}.values()])
        times = times[times != _ALWAYS]
        if not len(times):
            return None
        first, last = float(times.min()), float(times.max())
        # Takes may share one long curve, and a take may span more of the time line than has keys.
        start, stop = (
            stack.properties.get(end, 0) / self._document.ticks_per_second for end in ("LocalStart", "LocalStop")
        )
        if max(first, start) < min(last, stop):
            first, last = max(first, start), min(last, stop)
        transforms, sample = self._transforms, partial(self._sample, layers)
        steps = (lambda times: transforms.steps(*sample(times))) if transforms.has_steps else None
        return Keys(first, last, lambda times: transforms.worlds(*sample(times)), steps)

    def _layer(self, layer: FbxObject, reader: CurveReader) -> _TakeLayer:
        channels: dict[str, list[_Channel]] = {}
        for node, vector, group in self._driven(layer):
            slots = self._document.slots(group.id)
            for axis, slot in enumerate(AXES):
                curve = reader.read(slots[slot].record) if slot in slots else None
                if curve is None or not len(curve.times):
                    if slot not in group.properties:
                        continue
                    curve = constant_curve(_ALWAYS, group.properties[slot])
                channels.setdefault(vector, []).append(_Channel(node, axis, curve))
        settings = layer.properties
        return _TakeLayer(
            channels, settings.get("BlendMode", _ADDITIVE) == _ADDITIVE, settings.get("Weight", 100) / 100
        )

    def _sample(self, layers: Sequence[_TakeLayer], times: Floats) -> tuple[dict[str, Floats], Floats]:
        """Every vector, and the rotations as matrices."""
        rest = self._transforms.rest
        values = rest | {name: _filled(rest[name], channels, times) for name, channels in layers[0].channels.items()}
        turns = self._transforms.turns(values[ROTATION])
        for layer in layers[1:]:
            for name, channels in layer.channels.items():
                if name == ROTATION:
                    turns = self._blend_turns(turns, layer, times)
                else:
                    values[name] = _blend(values[name], layer, channels, times, multiplies=name == SCALING)
        return values, np.broadcast_to(turns, (len(times), *turns.shape[-3:]))

    def _blend_turns(self, turns: Floats, layer: _TakeLayer, times: Floats) -> Floats:
        channels = layer.channels[ROTATION]
        own = self._transforms.turns(_filled(np.zeros(turns.shape[-3:-1]), channels, times))
        weights = np.zeros(turns.shape[-3])
        weights[[channel.node for channel in channels]] = layer.weight
        return to_matrix(slerp(to_quaternion(turns), to_quaternion(turns @ own if layer.additive else own), weights))


def _filled(base: Floats, channels: Sequence[_Channel], times: Floats) -> Floats:
    """A vector's values (frames, nodes, 3): the channels' where there are any, and otherwise the base's."""
    values = np.array(np.broadcast_to(base, (len(times), *base.shape[-2:])))
    nodes, axes = [channel.node for channel in channels], [channel.axis for channel in channels]
    values[:, nodes, axes] = evaluate([channel.curve for channel in channels], times)
    return values


def _blend(
    below: Floats, layer: _TakeLayer, channels: Sequence[_Channel], times: Floats, *, multiplies: bool
) -> Floats:
    if not layer.additive:
        full = _filled(below, channels, times)
    elif multiplies:
        full = below * _filled(np.ones_like(below), channels, times)
    else:
        full = below + _filled(np.zeros_like(below), channels, times)
    return below + layer.weight * (full - below)
