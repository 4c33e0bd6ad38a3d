"""Cloth as the game simulates it: particles that follow the bones loosely, and capsules that they stay out of."""

from dataclasses import dataclass

from rig.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class ClothCapsule:
    name: str
    ends: Floats  # (2, 3), in the model's space and the rest pose
    radii: Floats  # (2,)
    bones: tuple[dict[str, float], ...]  # for each end, the weights of the bones that move it


@dataclass(frozen=True, eq=False)
class Cloth:
    """One drawn mesh's cloth. The particles are its own points, or those of a coarser proxy."""

    points: Floats  # (particles, 3), at rest
    bones: Ints  # (particles, influences)
    weights: Floats  # (particles, influences)
    freedom: Floats  # (particles,), how many metres each may be from where its bones put it; 0 pins it
    inverse_masses: Floats  # (particles,), 0 for a pin
    anchors: Ints  # (particles,), each one's nearest pin
    anchor_lengths: Floats  # (particles,), how far that is along the cloth
    pairs: Ints  # (constraints, 2)
    rest_lengths: Floats  # (constraints,)
    is_edge: Ints  # (constraints,), 1 for one that resists stretching, 0 for bending and shearing
    set_ends: Ints  # (sets,), where each run of constraints ends in which no two share a particle
    corners: Ints  # (drawn vertices, k), the particles that move each vertex
    shares: Floats  # (drawn vertices, k), and by how much
