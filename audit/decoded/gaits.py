"""Whether a gait, as the game will play it, keeps its feet on the ground."""

from collections.abc import Sequence
from dataclasses import dataclass

from audit.action_sets import HUMAN_SKELETON, Binding
from audit.decoded.clips import ClipAsset
from audit.report import Doubt
from audit.rule import Scope
from racekit_common import RacekitError, cached
from retarget import Footwork, RetargetRig, find_contacts, stride
from rig import Body
from rig.arrays import length
from rig.human import HUMAN
from rig.humanoid import game_humanoid
from rig.rotations import degrees_between
from tpactool import Item, kinds, read_clip
from tpactool.formats import ClipRecord

_DRIFT = 0.05  # Leg lengths.
_JUMP_DEGREES = 2
_STRIDE_ERROR = 0.1
_LEAST_STRIDE = 0.1  # Leg lengths. Below it the feet show no stride, as on a body that slithers.


@dataclass(frozen=True)
class _Travel:
    drift: float  # Of the root over one cycle, in leg lengths.
    jump: float  # The most that a bone turns from the last frame to the first, in degrees.
    stated: float  # Metres a cycle, by the record.
    planted: float | None  # The same, by the planted foot.

    def faults(self, leeway: float = 1.0) -> list[str]:
        skates = self.planted and self.stated and abs(self.stated / self.planted - 1) > _STRIDE_ERROR * leeway
        found = {
            f"moves its root {self.drift:.2f} leg lengths over a cycle": self.drift > _DRIFT * leeway,
            f"ends {self.jump:.0f}° from its first pose": self.jump > _JUMP_DEGREES * leeway,
            f"states {self.stated:.2f} m a cycle where its feet cover {self.planted or 0:.2f} m": skates,
        }
        return [fault for fault, holds in found.items() if holds]


@dataclass(frozen=True)
class _Gait:
    item: Item
    record: ClipRecord
    forward: bool

    @property
    def cache_key(self) -> object:
        return (
            self.item.metadata,
            self.forward,
            [(s.kind, s.version, s.size, s.stored_bytes()) for s in self.item.segments],
        )


def travel_faults(scope: Scope, gaits: Sequence[tuple[ClipAsset, Binding, bool]]) -> list[list[str] | Doubt]:
    """For each clip, with its binding and whether it goes forward."""
    found: dict[ClipAsset, list[str] | Doubt] = {}
    for skeleton in dict.fromkeys(binding.set.skeleton for _, binding, _ in gaits):
        chosen = [gait for gait in gaits if gait[1].set.skeleton == skeleton]
        if (body := _body(scope, skeleton)) is None:
            doubt = scope.absence() or Doubt(f"{skeleton} is not a readable skeleton of the human's order.")
            found |= {clip: doubt for clip, _, _ in chosen}
            continue
        travels = cached(_measure_all, [_Gait(clip.item, clip.record, forward) for clip, _, forward in chosen], body)
        for (clip, binding, forward), travel in zip(chosen, travels, strict=True):
            faults = travel.faults() if travel else []
            found[clip] = [] if faults and _inherited(scope, clip.record, binding, forward) else faults
    return [found[clip] for clip, _, _ in gaits]


def _body(scope: Scope, name: str) -> Body | None:
    """With its skin if that is here, since soles tell best when a foot is down."""
    asset = None if name == HUMAN_SKELETON else scope.assets.skeleton(name)
    skeleton = HUMAN if name == HUMAN_SKELETON else asset and asset.humanoid
    if not skeleton:
        return None
    bodies = (scope.assets.body(look) for look in scope.assets.reach.looks if look.skeleton == name)
    return next(filter(None, bodies), Body(skeleton, ()))


def _inherited(scope: Scope, record: ClipRecord, binding: Binding, forward: bool) -> bool:
    """Whether it is Native's clip converted, and Native's own is not clearly free of these faults."""
    name = scope.human_counterpart(binding.set).clip(binding.action)
    native, entry = scope.assets.clip_record(name), scope.assets.find(kinds.CLIP, name)
    item = scope.assets.reader.item(entry) if entry else None
    if not native or not item or abs(native.end - native.start) != abs(record.end - record.start):
        return False
    (travel,) = _measure_all([_Gait(item, native, forward)], Body(HUMAN, ()))
    return not travel or bool(travel.faults(leeway=0.3)) or (forward and not travel.planted)


def _measure_all(gaits: Sequence[_Gait], body: Body) -> list[_Travel | None]:
    rig = RetargetRig(body, game_humanoid(body.skeleton), stands_on_zero=True)
    return [_measure(gait.item, gait.record, rig, gait.forward) for gait in gaits]


def _measure(item: Item, record: ClipRecord, rig: RetargetRig, forward: bool) -> _Travel | None:
    try:
        clip = read_clip(item, rig.body.skeleton)
    except RacekitError:
        return None  # Other rules say why.
    if len(clip) < 2 or not rig.leg_length > 0:
        return None
    drift = float(length(clip.origins[-1, 0, :2] - clip.origins[0, 0, :2])) / rig.leg_length
    jump = float(degrees_between(clip.rotations[0], clip.rotations[-1]).max())
    usage, planted = record.usage("bip_mov_ik"), 0.0
    if forward:
        feet = Footwork.of(rig, rig.poses(clip))
        planted = float(length(stride(feet, find_contacts(feet, rig.leg_length, rig.ground, clip.fps))))
    shown = planted if planted > _LEAST_STRIDE * rig.leg_length else None
    return _Travel(drift, jump, usage.values[0] if usage else 0.0, shown)
