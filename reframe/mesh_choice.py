"""Which of a model's meshes make the body, with a reason for each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from racekit_common import RacekitError, did_you_mean
from rig import Body, Mesh
from rig.humanoid import ClassedMesh, Humanoid, classify_meshes
from rig.names import MeshKind

KEPT_BY_RECIPE = "keep_meshes names it"
_DROPPED_BY_RECIPE = "drop_meshes names it"
_TO_KEEP = " To keep a mesh on the body, name it in keep_meshes under [body]. [[weapons]] can still use it."


@dataclass(frozen=True)
class MeshChoice:
    """What a recipe says of a model's meshes."""

    keep: tuple[str, ...] = ()  # names or patterns
    drop: tuple[str, ...] = ()
    triangles: int | None = None  # the most that the kept ones may have


@dataclass(frozen=True)
class MeshReport:
    name: str
    material: str  # An object with several materials has a row for each.
    kind: MeshKind
    kept: bool
    reason: str


@dataclass(frozen=True, eq=False)
class ChosenMeshes:
    body: Body
    left_out: tuple[Mesh, ...]
    rows: tuple[MeshReport, ...]


def choose_meshes(body: Body, humanoid: Humanoid, choice: MeshChoice) -> ChosenMeshes:
    """Props are left out and the rest is kept, unless the choice says otherwise."""
    classed = classify_meshes(body, humanoid)
    keeps, drops = _narrowest(classed, choice.keep, "keep_meshes"), _narrowest(classed, choice.drop, "drop_meshes")
    rows = []
    for one in classed:
        mesh, keep, drop = one.mesh, keeps.get(one), drops.get(one)
        assert mesh.kind
        if keep and keep == drop:
            raise RacekitError(f'Both keep_meshes and drop_meshes name "{mesh.name}".', "Take it out of one of them.")
        if keep or drop:
            kept = bool(keep and (not drop or keep < drop))
            reason = KEPT_BY_RECIPE if kept else _DROPPED_BY_RECIPE
        else:
            kept, reason = mesh.kind != "prop", one.reason
        rows.append(MeshReport(mesh.name, mesh.material.name, mesh.kind, kept, reason))
    own, left_out = (
        tuple(c.mesh for c, row in zip(classed, rows, strict=True) if row.kept == k) for k in (True, False)
    )
    if choice.drop and not any(mesh.weights.any() for mesh in own):
        raise RacekitError("drop_meshes leaves no body.", "Name fewer meshes there.")
    return ChosenMeshes(Body(body.skeleton, own), left_out, tuple(dict.fromkeys(rows)))


def _narrowest(classed: Sequence[ClassedMesh], patterns: Iterable[str], key: str) -> dict[ClassedMesh, int]:
    """For each mesh that a pattern matches, the fewest meshes that such a pattern matches."""
    found: dict[ClassedMesh, int] = {}
    for pattern in patterns:
        matched = [one for one in classed if _matches(one, pattern)]
        if not matched:
            names = list(dict.fromkeys(one.mesh.name for one in classed))
            raise RacekitError(
                f'"{pattern}" in {key} matches no mesh of the model.',
                f"{did_you_mean(pattern, names)}Its meshes are: {', '.join(names)}.",
            )
        found |= {one: min(len(matched), found.get(one, len(matched))) for one in matched}
    return found


def _matches(one: ClassedMesh, pattern: str) -> bool:
    return mesh_matches([one.mesh.name, *filter(None, [one.cut_from])], one.mesh.material.name, pattern)


def mesh_matches(names: Sequence[str], material: str, pattern: str) -> bool:
    """A name may hold brackets, so it also matches itself. A material only counts after a slash."""
    names, pattern = [*names, *(f"{name}/{material}" for name in names if "/" in pattern)], pattern.casefold()
    return any(name.casefold() == pattern or fnmatchcase(name.casefold(), pattern) for name in names)


def left_out_notes(rows: Sequence[MeshReport]) -> list[str]:
    """One for each reason, which names every mesh."""
    kept = {row.name for row in rows if row.kept}
    names: dict[str, dict[str, None]] = {}
    for row in (row for row in rows if not row.kept):
        names.setdefault(row.reason, {})[f'"{row.name}/{row.material}"' if row.name in kept else f'"{row.name}"'] = None
    return [
        f"Left out {', '.join(found)}: {reason if len(found) == 1 else _of_several(reason)}."
        + ("" if reason == _DROPPED_BY_RECIPE else _TO_KEEP)
        for reason, found in names.items()
    ]


def _of_several(reason: str) -> str:
    return "drop_meshes names them" if reason == _DROPPED_BY_RECIPE else reason.replace("it ", "each ", 1)
