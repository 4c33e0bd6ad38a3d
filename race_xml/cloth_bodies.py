"""cloth_bodies.xml: the capsules that cloth collides with. A metamesh names one body. The file is not registered."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from race_xml.files import Element, XmlFile, find_path, read_xml
from race_xml.xslt import node
from rig import ClothCapsule
from rig.arrays import length, perpendicular, unit

CLOTH_BODIES = "ModuleData/cloth_bodies.xml"


@dataclass(frozen=True, eq=False)
class ClothBody:
    name: str
    skeleton: str
    capsules: tuple[ClothCapsule, ...]


def cloth_body_element(body: ClothBody) -> Element:
    return node(
        "body", node("capsules", *map(_capsule_element, body.capsules)), name=body.name, owner_skeleton=body.skeleton
    )


def cloth_bodies_root(bodies: Iterable[ClothBody]) -> Element:
    return node("bodies", *map(cloth_body_element, bodies))


def _capsule_element(capsule: ClothCapsule) -> Element:
    """It runs along its frame's first axis, from the frame's origin."""
    start, end = capsule.ends
    along = unit(end - start) if (end != start).any() else np.eye(3)[0]
    side = perpendicular(along)
    frame = np.column_stack([[along, side, np.cross(along, side), start], [0, 0, 0, 1]])
    points = (
        node(
            "point",
            node("bones", *(node("bone", name=n, weight=f"{w:.3f}") for n, w in bones.items())),
            radius=f"{radius:.3f}",
        )
        for radius, bones in zip(capsule.radii, capsule.bones, strict=True)
    )
    return node(
        "capsule",
        node("points", *points),
        name=capsule.name,
        length=f"{length(end - start):.3f}",
        origin="0.000, 0.000, 0.000",
        frame=", ".join(f"{value:.6f}" for value in frame.ravel()),
    )


def read_cloth_bodies(folder: Path, module: str = "") -> XmlFile | None:
    """The file of the module in this folder, if it has one."""
    path = find_path(folder, CLOTH_BODIES)
    return read_xml(path, module) if path else None


def read_cloth_body(element: Element) -> ClothBody:
    """Raises ValueError for a capsule that lacks a number or an end."""
    capsules = tuple(map(_capsule, element.iterfind("capsules/capsule")))
    return ClothBody(element.get("name", ""), element.get("owner_skeleton", ""), capsules)


def _capsule(element: Element) -> ClothCapsule:
    frame = np.array(element.get("frame", "").split(","), float).reshape(4, 4)[:, :3]
    first, second = element.iterfind("points/point")
    ends = frame[3] + np.outer([0, float(element.get("length", ""))], frame[0])
    radii = np.array([float(point.get("radius", "")) for point in (first, second)])
    bones: tuple[dict[str, float], ...] = ({}, {})
    for weights, point in zip(bones, (first, second), strict=True):
        for bone in point.iterfind("bones/bone"):  # Native names a bone twice, the second time with no weight.
            weights[bone.get("name", "")] = weights.get(bone.get("name", ""), 0) + float(bone.get("weight", ""))
    if not np.isfinite([*ends.ravel(), *radii, *bones[0].values(), *bones[1].values()]).all():
        raise ValueError("a number is not finite")
    return ClothCapsule(element.get("name", ""), ends, radii, bones)
