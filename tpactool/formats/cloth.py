"""Cooked cloth: the particles and constraints of a simulated mesh, and the map from a proxy to the mesh it moves."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tpactool import kinds
from tpactool.formats.record import F32, U32, Record, Vec4, array_of

_RANGE = [("start", "<u4"), ("count", "<u4")]
CONSTRAINT_SET = np.dtype([("stretch", _RANGE), ("bend", _RANGE), ("shear", _RANGE)])
TRIANGLE_SET = np.dtype([("count", "<u4"), ("start", "<u4")])
ANCHOR = np.dtype([("distance", "<u2"), ("particle", "<u2")])

_Floats = Annotated[NDArray[np.float32], array_of("<f4")]
_Words = Annotated[NDArray[np.uint32], array_of("<u4")]


@dataclass(frozen=True, kw_only=True, eq=False)
class ClothCook(Record):
    """Pinned particles come first. No two constraints of a set share a particle."""

    DATA = kinds.CLOTH_COOK

    anchor_scale: F32  # metres for each step of an anchor's distance
    constraint_count: U32
    particle_count: U32
    first_moving: U32
    first_updated_normal: U32
    corner_count: U32
    box_minimum: Vec4
    box_maximum: Vec4
    rest_lengths: _Floats
    pairs: Annotated[NDArray[np.uint16], array_of(("<u2", 2))]
    constraint_sets: Annotated[NDArray[Any], array_of(CONSTRAINT_SET)]
    triangle_sets: Annotated[NDArray[Any], array_of(TRIANGLE_SET)]
    positions: _Words  # two words hold three 21-bit values, from -100 to 100 m
    normals: _Words  # 11, 11 and 10 bits
    vertex_particles: _Words
    corners: _Words
    freedom: _Floats  # vertex alpha / 255
    inverse_masses: _Floats
    bones: Annotated[NDArray[np.uint8], array_of("u1")]  # four for each particle, or none
    weights: _Floats
    anchors: Annotated[NDArray[Any], array_of(ANCHOR)]


@dataclass(frozen=True, kw_only=True, eq=False)
class ClothMap(Record):
    """Where each drawn vertex lies on the proxy. Both counts are of values, not of vertices."""

    DATA = kinds.CLOTH_MAP

    particles: Annotated[NDArray[np.uint16], array_of("<u2")]  # three for each vertex
    weights: _Floats  # four for each vertex: three weights, then an offset along the normal
