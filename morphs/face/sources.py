"""What each source of shapes has to offer. A shape is worked out only if its channel takes it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np

from morphs.face.expressions import EXPRESSIONS, SKIN_MOVES, jaw_moves
from morphs.face.eyes import Eye, Sockets, gaze_moves, lid_moves, round_eyes
from morphs.face.landmarks import Face
from morphs.face.proportions import CHILD_STROKES, SLIDER_STROKES, draw, ear_shapes
from morphs.face.shape_keys import KeyPlan, describe, key_offsets
from morphs.face.surface import HeadSurface
from morphs.face.transfer import Transfer
from morphs.names import ALWAYS_APPLIED, CHILDS_FACE, FACE_CHANNELS, KEY_RANGES
from rig import Mesh
from rig.arrays import Floats
from rig.humanoid import Humanoid

HEAD_SLIDERS = ("face_asymmetry", "eye_asymetry", "nose_asymetry", "face_sharpness", "face_ratio", "center_height")
"""The sliders that lead to a race's other heads: those that are missed least."""

MADE_TO_MEASURE = ("hide_ears", "close_right_eye", "close_left_eye", "close_eyes")
"""Another head's shape falls short in these: its ears are of another size, and its lids have another way to go."""

# In centimetres on the usual face, how far from the rim a shape has its full strength.
_SHORT_FADE, _LONG_FADE = 1.5, 4.0
_CROWDING = 0.8  # A random face has every slider set at once, and those of one feature add up.
_GAZE = FACE_CHANNELS[60:64]
_LIDS = ("eye_shape", "eyelid_height", "monolid_eyes", "eye_outer_corner_height", "eye_inner_corner_height")


@dataclass(frozen=True)
class Offer:
    channel: str
    source: str
    shape: Callable[[], Floats]  # the offsets (points, 3) at a weight of 1
    ends: tuple[float, float] | None = None  # for an artist's shape, which is kept as it is: its slider's range


@dataclass(frozen=True, eq=False)
class Sources:
    surface: HeadSurface
    face: Face
    humanoid: Humanoid

    def shape_keys(self, plan: KeyPlan) -> Iterator[Offer]:
        def shape(channel: str) -> Floats:
            return self._with_sockets(channel, key_offsets(self.surface, plan.blends[channel])) * self._near_freedom

        for channel, blend in plan.blends.items():
            ends = KEY_RANGES.get(channel)
            if ends and channel not in plan.in_game_order:
                ends = (-1.0 if ends[0] else 0.0, 1.0)
            yield Offer(channel, describe(blend), partial(shape, channel), ends)

    def other_heads(self, heads: Sequence[Sequence[Mesh]], sliders: Sequence[str]) -> Iterator[Offer]:
        def shape(head: Sequence[Mesh]) -> Floats:
            others = {(mesh.name, mesh.material.name, mesh.triangles.shape, len(mesh.positions)): mesh for mesh in head}
            own = self.surface.body.meshes
            places = [
                others.get((m.name, m.material.name, m.triangles.shape, len(m.positions)), m).positions for m in own
            ]
            return (np.concatenate(places)[self.surface.vertices] - self.surface.points) * self._near_freedom

        for number, (channel, head) in enumerate(zip(sliders, heads, strict=False), 2):
            yield Offer(channel, f"head {number}", partial(shape, head), (-1.0, 1.0))

    def bones(self) -> Iterator[Offer]:
        if self.humanoid.jaw is not None:
            yield from self._expressions("jaw bone", self._jaw)
        yield from self._expressions("eye bones", self._bone_gaze)

    def donor(self, transfer: Transfer) -> Iterator[Offer]:
        def shape(frame: int) -> Floats:
            if transfer.is_copy:
                return transfer.shape(frame) * self._near_freedom
            channel = FACE_CHANNELS[frame]
            moves_jaw = any(move.startswith("jaw") for move in EXPRESSIONS.get(channel, ()))
            offsets = self._with_sockets(channel, transfer.shape(frame, softly=moves_jaw))
            if moves_jaw:
                self._sockets.move_mouth(offsets)
            return offsets * self._far_freedom

        for frame, channel in enumerate(FACE_CHANNELS):
            if frame and channel not in ALWAYS_APPLIED and (transfer.is_copy or channel not in _GAZE):
                yield Offer(channel, "donor", partial(shape, frame))

    def proportions(self) -> Iterator[Offer]:
        def shape(channel: str) -> Floats:
            if channel in ears:
                drawn = ears[channel]
            else:
                drawn = _CROWDING * draw(SLIDER_STROKES[channel], self.face, self.surface.points)
            return drawn * self._far_freedom / KEY_RANGES[channel][1]

        ears = ear_shapes(self.face, self.surface)
        for channel in (*SLIDER_STROKES, *ears):
            yield Offer(channel, "proportions", partial(shape, channel))
        yield Offer(
            CHILDS_FACE, "proportions", lambda: draw(CHILD_STROKES, self.face, self.surface.points) * self._far_freedom
        )
        gaze = gaze_moves(round_eyes(self.face, self.surface.points), self.surface.points)
        yield from self._expressions("proportions", self._skin | gaze)

    def _expressions(self, source: str, moves: Mapping[str, Floats]) -> Iterator[Offer]:
        """The expressions that have any of these movements, each with all its others."""

        def shape(mix: Mapping[str, float]) -> Floats:
            known = {**self._skin, **self._jaw, **moves}
            return reduce(np.add, (amount * known[move] for move, amount in mix.items() if move in known))

        for channel, mix in EXPRESSIONS.items():
            if mix.keys() & moves.keys():
                yield Offer(channel, source, partial(shape, mix))

    def _with_sockets(self, channel: str, offsets: Floats) -> Floats:
        """A slider moves a socket with what is in it. In an expression, lids and lips slide over what is behind."""
        if channel in KEY_RANGES and channel not in _LIDS and "brow" not in channel:
            self._sockets.move_eyes(offsets)
        if channel in KEY_RANGES:
            self._sockets.move_mouth(offsets)
        return offsets

    @cached_property
    def _sockets(self) -> Sockets:
        return Sockets(self.face, self.surface.points)

    @cached_property
    def _near_freedom(self) -> Floats:
        return self.surface.freedom(_SHORT_FADE * self.face.centimetre)[:, None].astype(np.float32)

    @cached_property
    def _far_freedom(self) -> Floats:
        return self.surface.freedom(_LONG_FADE * self.face.centimetre)[:, None].astype(np.float32)

    @cached_property
    def _jaw(self) -> dict[str, Floats]:
        bone = self.humanoid.jaw
        if bone is None:
            return {}
        weights = self.surface.weight_under(bone) * self._near_freedom[:, 0]
        return jaw_moves(self.face, self.surface.points, self.surface.body.skeleton.rest.positions[bone], weights)

    @cached_property
    def _bone_gaze(self) -> dict[str, Floats]:
        joints, free = self.surface.body.skeleton.rest.positions, self._near_freedom[:, 0]
        eyes = [Eye(joints[bone], self.surface.weight_under(bone) * free) for bone in self.humanoid.eyes]
        return gaze_moves(eyes, self.surface.points)

    @cached_property
    def _skin(self) -> dict[str, Floats]:
        moves = {name: draw(strokes, self.face, self.surface.points) for name, strokes in SKIN_MOVES.items()}
        free = self._near_freedom * ~self.face.in_mouth[:, None]
        return {name: move * free for name, move in (moves | lid_moves(self.face, self.surface)).items()}
