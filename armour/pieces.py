"""A piece of armour with its variants, as it was read and as it is refitted."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

import numpy as np

from armour.bind import repaired
from armour.clipping import ClippingMeter
from armour.proxies import following
from armour.refit import Refitted, helmet_bend, refit_meshes
from armour.report import PieceReport
from armour.rigid import as_drawn, depths_in_clips, on_slots
from armour.target import RefitTarget
from armour.wearer import Wearer, WornBody
from blobber import Box, SlotMeasurer
from race_xml import ArmourItem
from racekit_common import RacekitError
from rig import Body, Mesh, OwnBones, trial_poses
from rig.arrays import Floats
from rig.human import HUMAN
from rig.names import level_of_detail
from rig.rotations import fit_similarity
from tpactool import NO_GUID, Guid, Item, read_meshes, reshaped_metamesh, reshaped_proxy
from tpactool.formats import SIMULATED, MetameshRecord

FEMALE_VARIANTS = ("_female", "_converted", "_converted_slim")
VARIANTS = ("", "_male", "_slim", *FEMALE_VARIANTS)
"""The suffixes under which the game looks for an item's mesh. The slim variant has sleeves for gloves."""


Variant = Item | tuple[Mesh, ...]
"""A package's metamesh, or a model's meshes weighted to the human's bones."""
CLOTH_PROXY = "clo_"
"""How the name begins of the coarse copy of a garment that is simulated in its place."""
_LONGEST_NAME = 63
_MEASURED = 800  # vertices of a piece, for the figures that need not look at all of them
_MOST_VERTICES = 300_000  # of one piece, which takes about 4 KB for each while it is refitted


@dataclass(frozen=True, eq=False)
class Piece:
    name: str
    variants: dict[str, Variant]  # by suffix, the main one first
    file: Path | None = None  # None for the game's own
    items: tuple[ArmourItem, ...] = ()  # the game's items that show it
    blobber_slot: str | None = None  # makes it a rigid piece
    drawn_for: Sequence[float] | None = None  # the size of the slot that it was drawn around
    proxies: Mapping[Guid, Item] = field(default_factory=dict)  # the coarse meshes that move its cloth

    @property
    def source(self) -> str:
        return str(self.file) if self.file else self.items[0].id


@dataclass(frozen=True)
class MeshName:
    """A name in the Modding Kit's scheme, such as `mail_slim.lod2.1`."""

    piece: str
    variant: str
    lod: int
    tail: str  # the LOD and the part's number, as written

    @classmethod
    def of(cls, name: str) -> "MeshName":
        plain, lod = level_of_detail(name)
        stem = re.sub(r"(?<=.)(\.\d+)+$", "", plain) or "armour"
        variant = max((variant for variant in VARIANTS if stem[1:].lower().endswith(variant)), key=len)
        return cls(stem[: len(stem) - len(variant)], variant, lod, name.removeprefix(stem))


def in_order(variants: dict[str, Variant]) -> dict[str, Variant]:
    return {suffix: variants[suffix] for suffix in VARIANTS if suffix in variants}


@dataclass(frozen=True, eq=False)
class RefittedPiece:
    piece: Piece
    name: str  # of the new metamesh, without a suffix
    variants: dict[str, Variant]  # named for it, and in the race's rest pose
    slot: str  # where it seems to be worn
    report: PieceReport
    proxies: tuple[Item, ...] = ()


@dataclass(frozen=True, eq=False)
class Refitter:
    module: str
    man: RefitTarget
    woman: RefitTarget | None  # None when no piece needs her
    has_woman: bool  # whether she has a body of her own
    own_bones: OwnBones | None = None  # the race's skeleton, if the targets are on a stand-in

    def refit(self, piece: Piece, name: str) -> RefittedPiece:
        variants: dict[str, Variant] = {}
        notes: list[str] = []
        proxies: list[Item] = []
        solved: dict[tuple[int, RefitTarget], Refitted] = {}  # One old cut may stand for two of a woman's.
        for suffix, (variant, target) in self.plan(piece).items():
            before, lods = _meshes_of(variant)
            if (count := sum(len(mesh.positions) for mesh in before)) > _MOST_VERTICES:
                raise RacekitError(
                    f"It has {count:,} vertices with its LODs, and the limit is {_MOST_VERTICES:,}.",
                    "Decimate it, or export its parts as separate pieces.",
                )
            before, fallbacks = repaired(before)
            if (key := (id(variant), target)) not in solved:
                solved[key] = refit_meshes(before, target.fitting)
            after = solved[key]
            if not variants:
                old, new = (
                    Body(HUMAN, tuple(mesh for mesh, lod in zip(meshes, lods, strict=True) if lod == min(lods)))
                    for meshes in (before, after.meshes)
                )
                report, slot = _measured(piece, name, old, new, after.scale, target), worn_on(old)
            own = self.own_bones
            worn = (
                Body(own.skeleton, tuple(map(own.mesh, after.meshes)))
                if own
                else Body(target.body.skeleton, after.meshes)
            )
            if isinstance(variant, Item):
                item, proxy = self._item(variant, piece, name + suffix, before, worn)
                variants[suffix] = item
                proxies += [proxy] if proxy else []
                notes += _cloth_note(variant, item)
            else:
                variants[suffix] = named_for_kit(worn.meshes, name + suffix)
            notes += fallbacks
        report = replace(report, cuts=tuple(variants), notes=tuple(dict.fromkeys(notes)))
        return RefittedPiece(piece, name, variants, slot, report, tuple(proxies))

    def plan(self, piece: Piece) -> dict[str, tuple[Variant, RefitTarget]]:
        """The game falls back on the plain name, so that must exist. And a woman of another shape needs her own."""
        variants = {"": next(iter(piece.variants.values()))} | piece.variants
        her = self.woman or self.man
        plan = {
            suffix: (variant, her if suffix in FEMALE_VARIANTS else self.man) for suffix, variant in variants.items()
        }
        return plan | {
            suffix: (variant, her) for suffix, variant in _her_missing_variants(variants).items() if self.has_woman
        }

    def _item(
        self, old: Item, piece: Piece, name: str, before: tuple[Mesh, ...], after: Body
    ) -> tuple[Item, Item | None]:
        """The new metamesh, and its cloth's proxy if it has one."""
        record, proxy, bone_count = MetameshRecord.of(old), None, len(after.skeleton)
        lods = [mesh.lod for mesh in record.meshes if SIMULATED in mesh.flags]
        if lods and (old_proxy := piece.proxies.get(record.cloth_mesh)):
            chosen = [SIMULATED in mesh.flags and mesh.lod == min(lods) for mesh in record.meshes]
            was, now = (Body(after.skeleton, tuple(compress(meshes, chosen))) for meshes in (before, after.meshes))
            proxy_name = CLOTH_PROXY + name[len(CLOTH_PROXY) - _LONGEST_NAME :]
            with suppress(RacekitError):  # The piece is still good, and its note says that it lost its cloth.
                proxy = reshaped_proxy(
                    old_proxy, self.module, proxy_name, lambda p: following(p.mesh, was, now), bone_count
                )
        in_turn = iter(after.meshes)
        return reshaped_metamesh(old, self.module, name, lambda _: next(in_turn), bone_count, proxy), proxy


def _her_missing_variants(variants: dict[str, Variant]) -> dict[str, Variant]:
    """Those without which the game would draw the man's on her: in gloves, she never gets `_converted`."""
    if "_female" in variants:
        return {}
    if not variants.keys() & {"_slim", *FEMALE_VARIANTS}:
        return {"_female": variants[""]}
    wanted = {
        "_converted": variants[""],
        "_converted_slim": variants.get("_slim") or variants.get("_converted") or variants[""],
    }
    return {suffix: variant for suffix, variant in wanted.items() if suffix not in variants}


def named_for_kit(meshes: tuple[Mesh, ...], name: str) -> tuple[Mesh, ...]:
    """Objects that the Kit makes one metamesh of, under a name that leaves the human's in place."""
    objects: dict[int, list[str]] = {}
    for old in dict.fromkeys(mesh.name for mesh in meshes):
        objects.setdefault(MeshName.of(old).lod, []).append(old)
    names = {
        old: name + (f".lod{lod}" if lod else "") + (f".{number}" if len(olds) > 1 else "")
        for lod, olds in objects.items()
        for number, old in enumerate(olds)
    }
    return tuple(replace(mesh, name=names[mesh.name], parented=False) for mesh in meshes)


def worn_on(piece: Body) -> str:
    """The slot for a piece, by the bones that most of it follows."""
    shares = dict(zip(HUMAN.names, piece.weights[:, : len(HUMAN)].mean(axis=0).tolist(), strict=True))

    def on(*words: str) -> float:
        return float(np.sum([share for bone, share in shares.items() if any(word in bone for word in words)]))

    if on("head") > 0.3:
        return "Head"
    if on("hand", "foretwist") > 0.7:
        return "Gloves"
    if on("calf", "foot", "toe") > 0.3 and on("spine2", "clavicle") < 0.02:
        return "Leg"
    return "Cape" if on("spine2", "neck", "clavicle", "upperarm") > 0.75 else "Body"


def _meshes_of(variant: Variant) -> tuple[tuple[Mesh, ...], list[int]]:
    if not isinstance(variant, Item):
        return variant, [MeshName.of(mesh.name).lod for mesh in variant]
    if counts := {mesh.bone_count for mesh in MetameshRecord.of(variant).meshes if mesh.bone_count > len(HUMAN)}:
        raise RacekitError(
            f"It is skinned to a skeleton of {max(counts)} bones, and the human's has {len(HUMAN)}.",
            "Leave it out: only a human's armour can be refitted.",
        )
    parts = read_meshes(variant)
    return tuple(part.mesh for part in parts), [part.lod for part in parts]


def _measured(piece: Piece, name: str, old: Body, new: Body, scale: float, target: RefitTarget) -> PieceReport:
    clipping, before = target.meter.measure(new, _MEASURED), target.human_meter.stand_off(old, _MEASURED)
    stand_off = clipping.stand_off / scale / before if before else None
    figures = (len(new.positions), clipping.at_rest, clipping.in_motion, stand_off)
    return PieceReport(piece.source, name, (), *figures, out_of_shape=helmet_bend(old, new))


def _cloth_note(old: Item, new: Item) -> list[str]:
    before, after = (sum(SIMULATED in mesh.flags for mesh in MetameshRecord.of(item).meshes) for item in (old, new))
    cause = (
        "has nothing pinned or nothing free"
        if MetameshRecord.of(old).cloth_mesh == NO_GUID
        else "has no usable proxy in its mod"
    )
    return [f"Its cloth {cause}, so it follows the bones."] * (after < before)


def refit_rigid(piece: Piece, name: str, wearer: Wearer) -> RefittedPiece:
    man, woman = wearer.bodies.get("man"), wearer.bodies.get("woman")
    kind, meshes = piece.blobber_slot or "", next(iter(piece.variants.values()))
    if not (man and man.blobber):
        raise RacekitError(
            "A rigid piece needs a body with slots, and this race's is no Blobber body.",
            "Weight the piece to the human's skeleton instead, or use a preset or a Blobber manifest as the body.",
        )
    if not isinstance(meshes, tuple):
        raise RacekitError("A rigid piece can't be read from a package.", "Give it as FBX or glTF.")
    meshes, size = as_drawn(meshes, piece.drawn_for)
    model = man.blobber.model
    slotted = on_slots(meshes, size, kind, man.blobber.slots, model.body.skeleton)

    his = named_for_kit(_on_written(meshes, size, kind, man), name)
    variants: dict[str, Variant] = {"": his}
    if woman and woman.blobber:
        variants["_female"] = named_for_kit(_on_written(meshes, size, kind, woman), f"{name}_female")
    worn = Body(man.body.skeleton, his)
    clipping = ClippingMeter(man.body, trial_poses(worn.skeleton)).measure(worn)
    report = PieceReport(piece.source, name, tuple(variants), len(worn.positions), clipping.at_rest, clipping.in_motion)
    depths = depths_in_clips(slotted.meshes, model.body, [take.load() for take in model.takes])
    return RefittedPiece(
        piece, name, variants, worn_on(worn), replace(report, distortion=slotted.distortion, depths=depths)
    )


def _on_written(meshes: tuple[Mesh, ...], size: Floats, kind: str, written: WornBody) -> tuple[Mesh, ...]:
    slotted = on_slots(meshes, size, kind, _written_slots(written), written.source.skeleton)
    return tuple(replace(mesh, bones=written.owners[mesh.bones]) for mesh in slotted.meshes)


def _written_slots(written: WornBody) -> Sequence[Box]:
    """The manifest's own slots at the written size, or measured anew on a body that was fitted to a skeleton."""
    assert written.blobber
    before, after = (body.skeleton.rest.positions for body in (written.blobber.model.body, written.source))
    fit = fit_similarity(before, after, may_turn=False)
    if not np.allclose(fit.points(before), after, atol=1e-5):
        return SlotMeasurer(written.source).slots()
    return [
        replace(box, anchor=replace(box.anchor, origin=fit.points(box.anchor.origin)), size=fit.scale * box.size)
        for box in written.blobber.slots
    ]
