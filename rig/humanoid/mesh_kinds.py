"""Say what each of a body's meshes is, from its weights, its shape, its place and its name."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rig import Body, Mesh, by_mesh
from rig.arrays import TINY, Bools, Floats, Ints, dot, length, unit
from rig.geometry import face_vectors, interpolate, islands, point_tree, scatter, weld
from rig.human import TRUNK
from rig.humanoid.hair_pieces import cut_hair
from rig.humanoid.props import held_vertices
from rig.humanoid.roles import Humanoid
from rig.names import MeshKind, level_of_detail, named_kinds

_SAMPLES, _FEWEST_SAMPLES = 6000, 60  # of the whole body, and of one mesh
_APART = 0.1  # of the body's size: a mesh further than this from the rest is scenery
_UNDERFOOT = 0.01  # of its height
_NEARLY_ALL = 0.9
_WEAPON_ROLES = 2  # A weapon follows no more of the body's bones. A spearman's whole mesh may be called Spear.
_LAYER, _OVER = 0.05, 0.5  # Clothing lies within this share of the body's size over skin, for this share of itself.
_EYE_AREA, _MOUTH_AREA = 0.3, 0.2  # of the head's, at most
_EYE_FLATNESS, _EYE_GAP = 0.6, 0.05  # its lesser span over its greater, at least; in head widths from the middle
_SCALP = 0.4  # of the head's height, above its middle
_CUT_HAIR = "its shape and its place on the head say so"
_STRANDS = 12  # islands; a hat has fewer


@dataclass(frozen=True, eq=False)
class ClassedMesh:
    mesh: Mesh  # with its kind
    reason: str  # a clause, such as "it is held in a hand"
    cut_from: str | None = None  # the object that a held piece or hair was a part of


@dataclass(frozen=True, eq=False)
class _Spread:
    """Points spread evenly over one mesh, with the body upright."""

    mesh: Mesh
    area: float
    points: Floats
    normals: Floats
    bones: Ints  # each point's strongest, or -1


def classify_meshes(body: Body, humanoid: Humanoid) -> list[ClassedMesh]:
    """The meshes in their order. Hair or a held thing that is part of a larger mesh comes after it, by itself."""
    held = by_mesh(held_vertices(body, humanoid), body.meshes)
    rests = [_less(mesh, flags) for mesh, flags in zip(body.meshes, held, strict=True)]
    kinds = _Kinds(body, humanoid, [mesh for mesh in rests if mesh and len(mesh.triangles)]).all()
    whole = {mesh.name for mesh in body.meshes} - {mesh.name for mesh in rests if mesh}
    classed = []
    for mesh, rest, flags in zip(body.meshes, rests, held, strict=True):
        if rest in kinds:
            classed.append(ClassedMesh(replace(rest, kind=kinds[rest][0]), kinds[rest][1]))
        if mesh.name in whole:
            classed.append(ClassedMesh(replace(mesh, kind="prop"), "it is held in a hand"))
        elif flags.any():
            bones = np.where(flags[mesh.triangles].any(axis=1), mesh.main_bones[mesh.triangles[:, 0]], -1)
            for bone in np.unique(bones[bones >= 0]):
                name = f"{mesh.name} on {body.skeleton.names[bone]}"
                piece = replace(mesh.part(bones == bone), name=name, kind="prop")
                classed.append(ClassedMesh(piece, "it is held in a hand", mesh.name))
    cuts = cut_hair([one.mesh for one in classed], humanoid)
    return [
        replace(one, mesh=mesh) if mesh.name == one.mesh.name else ClassedMesh(mesh, _CUT_HAIR, one.mesh.name)
        for one in classed
        for mesh in cuts.get(one.mesh, [one.mesh])
    ]


def _less(mesh: Mesh, vertices: Bools) -> Mesh | None:
    if not vertices.any():
        return mesh
    kept = ~np.asarray(vertices[mesh.triangles].any(axis=1))
    return mesh.part(kept) if kept.any() else None


class _Kinds:
    """The classes of the meshes that no hand holds."""

    def __init__(self, body: Body, humanoid: Humanoid, meshes: Sequence[Mesh]) -> None:
        self._skeleton, self._humanoid = body.skeleton, humanoid
        self._roles = np.array([*(owner or "" for owner in humanoid.owners), ""])
        self._materials = Counter(mesh.name for mesh in meshes)
        faces = [length(face_vectors(mesh.positions, mesh.triangles)).sum() for mesh in meshes]
        self._spreads = [self._spread(m, area, sum(faces)) for m, area in zip(meshes, faces, strict=True)]

    def _spread(self, mesh: Mesh, area: float, total: float) -> _Spread:
        count = max(_FEWEST_SAMPLES, int(_SAMPLES * area / max(total, TINY)))
        corners, shares = scatter(mesh.positions, mesh.triangles, count)
        points, normals = interpolate(mesh.positions, corners, shares), unit(face_vectors(mesh.positions, corners))
        turn = self._humanoid.upright.T
        return _Spread(mesh, area, points @ turn, normals @ turn, mesh.main_bones[corners[:, 0]])

    def all(self) -> dict[Mesh, tuple[MeshKind, str]]:
        found: dict[Mesh, tuple[MeshKind, str]] = {}
        for spread in self._spreads:
            if reason := self._why_prop(spread):
                found[spread.mesh] = "prop", reason
        own = [spread for spread in self._spreads if spread.mesh not in found]
        for spread in own:
            if kind := next(self._named(spread), None):
                found[spread.mesh] = kind, "its name says so, and its place agrees"
        under = [spread for spread in own if found.get(spread.mesh, ("skin",))[0] in ("skin", "clothing")]
        shapes = _Shapes(under, self._roles, self._humanoid)
        found |= {spread.mesh: shapes.kind(spread) for spread in own if spread.mesh not in found}
        if own and not any(kind == "skin" for kind, _ in found.values()):
            found[max(own, key=lambda spread: spread.area).mesh] = "skin", "it is the largest, and nothing else is skin"
        return found

    @cached_property
    def _of_body(self) -> Bools:
        """By bone, and last for none: whether it plays a role, or hangs on one that does."""
        inherited = self._skeleton.inherited(dict.fromkeys(self._humanoid.roles.values(), 1))
        return np.append(inherited > 0, False)

    @cached_property
    def _core(self) -> Floats:
        """The points of the meshes that the body's own bones move."""
        return np.concatenate([np.empty((0, 3)), *(s.points for s in self._spreads if self._of_body[s.bones].any())])

    def _why_prop(self, spread: _Spread) -> str | None:
        whole = [other for other in self._spreads if other.mesh.name == spread.mesh.name]
        if len(whole) == len(self._spreads) or not len(self._core):
            return None
        bones, points = np.concatenate([s.bones for s in whole]), np.concatenate([s.points for s in whole])
        roles, named = {*self._roles[bones]}, named_kinds(spread.mesh.name)
        if named[:1] == ["prop"] and "skin" not in named and len(roles) <= _WEAPON_ROLES and "head" not in roles:
            return "it is named as a weapon"
        if self._of_body[bones].any():
            return None
        low, size = self._core.min(axis=0), np.ptp(self._core, axis=0)
        is_loose = (bones < 0).all() or all(self._is_root(bone) for bone in np.unique(bones[bones >= 0]))
        if is_loose and points[:, 2].max() < low[2] + _UNDERFOOT * size[2]:
            return "it lies under the feet and does not follow them"
        gaps = np.asarray(point_tree(self._core).query(points)[0])
        if (np.median(gaps) if is_loose else gaps.min()) > _APART * size.max() and (is_loose or len(roles) == 1):
            return "it follows no bone of the body and is not on it"
        return None

    def _is_root(self, bone: int) -> bool:
        thigh = self._humanoid.roles.get("l_thigh")
        return thigh is not None and bone in self._skeleton.ancestors(thigh)

    def _named(self, spread: _Spread) -> Iterator[MeshKind]:
        """What its names say, as far as its bones agree: a beast's whole body may have a material called Hair."""
        mesh, roles = spread.mesh, self._roles[spread.bones]
        names = (mesh.material.name, mesh.name) if self._materials[mesh.name] > 1 else (mesh.name, mesh.material.name)
        on_head = np.isin(roles, ("head", "neck", "")).mean()
        on_trunk = np.isin(roles, (*TRUNK, "l_clavicle", "r_clavicle", "")).mean()
        for kind in (kind for name in names for kind in named_kinds(name)):
            if kind == "skin" and names[1] == mesh.name and not named_kinds(names[0]) and on_head > _NEARLY_ALL:
                return  # One colour of an object called Head may well be its eyes.
            if kind in ("eyes", "mouth"):
                fits = on_head > _NEARLY_ALL
            elif kind in ("hair", "beard"):
                fits = on_head > 0 and on_trunk > _NEARLY_ALL
            else:
                fits = kind != "prop"
            if fits:
                yield kind


class _Shapes:
    """The classes of meshes whose names say nothing. `spreads` are these, and those that may lie under them."""

    def __init__(self, spreads: Sequence[_Spread], roles: np.ndarray, humanoid: Humanoid) -> None:
        self._spreads, self._roles, self._humanoid = spreads, roles, humanoid

    def kind(self, spread: _Spread) -> tuple[MeshKind, str]:
        level = level_of_detail(spread.mesh.name)[1]
        others = [s for s in self._spreads if s is not spread and level_of_detail(s.mesh.name)[1] == level]
        if not others:
            return "skin", "it is the body itself"
        if (self._roles[spread.bones] == "head").mean() > _NEARLY_ALL and (found := self._on_head(spread, others)):
            return found
        if self._lies_over(spread, others):
            return "clothing", "it is over the body"
        skinned = {role for other in others if not other.mesh.parented for role in self._roles[other.bones]}
        if spread.mesh.parented and self._roles[spread.bones[0]] in skinned:
            return "clothing", "it hangs on a bone that moves a part of the body"
        return "skin", "it is the body's own surface"

    def _lies_over(self, spread: _Spread, others: Sequence[_Spread]) -> bool:
        points, normals = np.concatenate([s.points for s in others]), np.concatenate([s.normals for s in others])
        some = slice(None, None, len(spread.points) // (4 * _FEWEST_SAMPLES) + 1)
        gaps, nearest = point_tree(points).query(spread.points[some])
        above = dot(spread.points[some] - points[nearest], normals[nearest])
        # Where two meshes only meet edge to edge, the nearest point lies beside this one, and not under it.
        near = (gaps < _LAYER * np.ptp(points, axis=0).max()) & (above > gaps / 4)
        return bool((near & (np.abs(dot(spread.normals[some], normals[nearest])) > 0.5)).mean() > _OVER)

    def _on_head(self, spread: _Spread, others: Sequence[_Spread]) -> tuple[MeshKind, str] | None:
        if self._humanoid.eyes and np.isin(spread.bones, self._humanoid.eyes).mean() > _NEARLY_ALL:
            return "eyes", "the bones of the eyes move it"
        on_head = [self._roles[other.bones] == "head" for other in others]
        head = np.concatenate([other.points[flags] for other, flags in zip(others, on_head, strict=True)])
        if len(head) < _FEWEST_SAMPLES:
            return None
        area = spread.area / max(sum(s.area * flags.mean() for s, flags in zip(others, on_head, strict=True)), TINY)
        low, high = np.quantile(head, [0.02, 0.98], axis=0)
        x, y, z = ((spread.points - (low + high) / 2) / np.maximum(high - low, TINY)).T  # the head spans -0.5 to 0.5
        in_face = y.mean() > 0 and np.abs(x).max() < 0.5 and np.abs(z).max() < 0.5
        if in_face and area < _EYE_AREA and np.abs(x).min() > _EYE_GAP and self._is_round(spread):
            return "eyes", "it is small and round, and lies to a side of the face"
        if y.mean() > 0 and z.max() < 0 and abs(x.mean()) < _EYE_GAP and np.abs(x).min() < _EYE_GAP:
            over = ((head > spread.points.min(axis=0)) & (head < spread.points.max(axis=0)))[:, [0, 2]].all(axis=1)
            if in_face and area < _MOUTH_AREA and (head[over, 1] > spread.points[:, 1].max()).any():
                return "mouth", "it lies inside the lower face"
            if _has_strands(spread.mesh):
                return "beard", "it is strands that hang from the lower face"
        if z.max() > _SCALP and _has_strands(spread.mesh) and self._lies_over(spread, others):
            return "hair", "it is strands that lie over the head"
        return None

    def _is_round(self, spread: _Spread) -> bool:
        """Brows and lashes are wide, and tusks are tall."""
        points, labels = spread.mesh.positions @ self._humanoid.upright.T, _islands(spread.mesh)
        found = np.unique(labels)
        sizes = (np.ptp(points[labels == label], axis=0) for label in found)
        return len(found) < _STRANDS and all(min(x, z) > _EYE_FLATNESS * max(x, z) for x, _, z in sizes)


def _islands(mesh: Mesh) -> Ints:
    first, points = weld(mesh.positions)
    return islands(points[mesh.triangles], len(first))[points]


def _has_strands(mesh: Mesh) -> bool:
    return mesh.material.alpha != "opaque" or len(np.unique(_islands(mesh))) >= _STRANDS
