"""Refit one piece in all its cuts."""

from dataclasses import dataclass, replace

import numpy as np

from armour.refit import refit
from racekit.wardrobe.binding import mended
from racekit.wardrobe.pieces import FEMALE_CUTS, Cut, MeshName, Piece
from racekit.wardrobe.reports import PieceReport
from racekit.wardrobe.wearer import Form
from rig.body import Body
from rig.errors import RacekitError
from rig.human import HUMAN
from rig.mesh import Mesh
from tpactool.formats.metamesh import CLOTH_FLAGS, MetameshRecord
from tpactool.guids import NO_GUID
from tpactool.items import Item
from tpactool.meshes import read_meshes
from tpactool.reshaping import reshaped_metamesh

_MEASURED = 800  # vertices of a piece, for the figures that need not look at all of them


@dataclass(frozen=True, eq=False)
class Tailored:
    piece: Piece
    name: str  # of the new metamesh, without a suffix
    cuts: dict[str, Cut]  # named for it, and in the race's rest pose
    slot: str  # where it seems to be worn
    report: PieceReport


@dataclass(frozen=True, eq=False)
class Tailor:
    module: str
    man: Form
    woman: Form | None  # None when no piece needs her
    has_woman: bool  # whether she has a body of her own

    def tailor(self, piece: Piece, name: str) -> Tailored:
        cuts: dict[str, Cut] = {}
        notes: list[str] = []
        for suffix, (cut, form) in self.plan(piece).items():
            before, lods = _meshes_of(cut)
            before, fallbacks = mended(before)
            after = refit(before, form.fitting)
            if not cuts:
                old, new = (
                    Body(HUMAN, tuple(mesh for mesh, lod in zip(meshes, lods, strict=True) if lod == min(lods)))
                    for meshes in (before, after.meshes)
                )
                report, slot = _measured(piece, name, old, new, after.scale, form), worn_on(old)
            cuts[suffix] = self._renamed(cut, after.meshes, name + suffix)
            notes += [*fallbacks, *_cloth_note(cut)]
        return Tailored(piece, name, cuts, slot, replace(report, cuts=tuple(cuts), notes=tuple(dict.fromkeys(notes))))

    def plan(self, piece: Piece) -> dict[str, tuple[Cut, Form]]:
        """The game falls back on the plain name, so that must exist. And a woman of another shape needs her own."""
        cuts = {"": next(iter(piece.cuts.values()))} | piece.cuts
        her = self.woman or self.man
        plan = {suffix: (cut, her if suffix in FEMALE_CUTS else self.man) for suffix, cut in cuts.items()}
        return plan | {suffix: (cut, her) for suffix, cut in _her_missing_cuts(cuts).items() if self.has_woman}

    def _renamed(self, cut: Cut, meshes: tuple[Mesh, ...], name: str) -> Cut:
        if isinstance(cut, Item):
            in_turn = iter(meshes)
            return reshaped_metamesh(cut, self.module, name, lambda _: next(in_turn), len(HUMAN))
        return named_for_kit(meshes, name)


def _her_missing_cuts(cuts: dict[str, Cut]) -> dict[str, Cut]:
    """Those without which the game would draw the man's on her: in gloves, she never gets `_converted`."""
    if "_female" in cuts:
        return {}
    if not cuts.keys() & {"_slim", *FEMALE_CUTS}:
        return {"_female": cuts[""]}
    wanted = {"_converted": cuts[""], "_converted_slim": cuts.get("_slim") or cuts.get("_converted") or cuts[""]}
    return {suffix: cut for suffix, cut in wanted.items() if suffix not in cuts}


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
    shares = dict(zip(HUMAN.names, piece.weights.mean(axis=0).tolist(), strict=True))

    def on(*words: str) -> float:
        return float(np.sum([share for bone, share in shares.items() if any(word in bone for word in words)]))

    if on("head") > 0.3:
        return "Head"
    if on("hand", "foretwist") > 0.7:
        return "Gloves"
    if on("calf", "foot", "toe") > 0.3 and on("spine2", "clavicle") < 0.02:
        return "Leg"
    return "Cape" if on("spine2", "neck", "clavicle", "upperarm") > 0.75 else "Body"


def _meshes_of(cut: Cut) -> tuple[tuple[Mesh, ...], list[int]]:
    if not isinstance(cut, Item):
        return cut, [MeshName.of(mesh.name).lod for mesh in cut]
    if counts := {mesh.bone_count for mesh in MetameshRecord.of(cut).meshes if mesh.bone_count > len(HUMAN)}:
        raise RacekitError(
            f"It is skinned to a skeleton of {max(counts)} bones, and the human's has {len(HUMAN)}.",
            "Leave it out: only a human's armour can be refitted.",
        )
    parts = read_meshes(cut)
    return tuple(part.mesh for part in parts), [part.lod for part in parts]


def _measured(piece: Piece, name: str, old: Body, new: Body, scale: float, form: Form) -> PieceReport:
    clipping, before = form.gauge.measure(new, _MEASURED), form.human_gauge.stand_off(old, _MEASURED)
    stand_off = clipping.stand_off / scale / before if before else None
    return PieceReport(piece.source, name, (), len(new.positions), clipping.at_rest, clipping.in_motion, stand_off)


def _cloth_note(cut: Cut) -> list[str]:
    if not isinstance(cut, Item):
        return []
    record = MetameshRecord.of(cut)
    simulated = record.cloth_mesh != NO_GUID or any(set(mesh.flags) & set(CLOTH_FLAGS) for mesh in record.meshes)
    return ["Cloth simulation was removed, so the cloth follows the bones."] * simulated
