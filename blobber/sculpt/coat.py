"""The painted coat: colour, blotches, grain and shading."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from blobber.knobs import Coat
from blobber.sculpt import grain
from blobber.sculpt.clay import Dab
from blobber.sculpt.shapes import coordinates
from rig import Material, to_linear, to_srgb, working_texture
from rig.arrays import UP, Floats, smoothstep

_GRAIN_TILE = 0.26  # metres across a tile of grain, on a body 1 m high: it grows with the root of the height
_BLOTCH_TILE = 0.8
_HIDES_GRAIN = {"nail": 1.0, "gullet": 1.0, "cloth": 0.3, "back": 0.0, "stone": -0.8}  # the others hide 0.4 of it
_ROUGHNESS = {"skin": 0.7, "hide": 0.8, "scales": 0.55, "meat": 0.4}


def linear(colour: str) -> Floats:
    return to_linear(np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)).astype(np.float32)


def mix(under: Floats, over: Floats, share: Floats) -> Floats:
    return np.asarray(under + (over - under) * share[..., None])


@dataclass(frozen=True, eq=False)
class Painter:
    coat: Coat
    seed: int
    height: float  # the creature's, in metres
    scale: float  # from the kit's units to metres
    softness: float = 0.0  # 1 all but leaves out the painted shading of furrows

    @property
    def tile(self) -> float:
        """The width of a tile of grain, in the kit's units."""
        return float(_GRAIN_TILE * self.coat.grain * self.height**0.5 / self.scale)

    @cached_property
    def paints(self) -> dict[str, Floats]:
        paints = {
            name: linear(getattr(self.coat, name)) for name in ("colour", "back", "belly", "flush", "hair", "cloth")
        }
        return paints | {
            "cloth": 0.5 * paints["cloth"] + 0.12 * paints["back"],
            "nail": 0.6 * paints["belly"] + 0.3 * paints["flush"],
            "shadow": 0.16 * (paints["back"] + paints["flush"]),
            "hair": 0.6 * paints["hair"],
            "lash": 0.15 * paints["hair"],
            "crease": paints["back"] * 0.6,
            "gullet": linear("#3c1416"),
            "stone": 0.6 * paints["back"] + 0.4 * linear("#8f897c"),
        }

    def paint(self, points: Floats, normals: Floats, dabs: Sequence[Dab]) -> tuple[Floats, Floats]:
        """The unshaded colour and the grain's height at points of the skin."""
        cells = points / self.tile
        heights = grain.wrap(grain.relief(self.coat.pattern), cells, normals)
        blotches = grain.wrap(grain.noise(self.seed + 10), points / _BLOTCH_TILE, normals)
        colours = self.blotched(blotches)
        # Sorted by height, the points near a dab are one slice.
        order = np.argsort(points[:, 2], kind="stable")
        x, y, z = np.ascontiguousarray(points[order].T)
        for dab in dabs:
            low, high = dab.shape.bounds + np.array([[-dab.feather], [dab.feather]])
            rows = slice(*np.searchsorted(z, np.array([low[2], high[2]], z.dtype)))
            near = order[rows][(x[rows] > low[0]) & (x[rows] < high[0]) & (y[rows] > low[1]) & (y[rows] < high[1])]
            edge = dab.shape.distance(coordinates(points[near])) + 0.16 * dab.feather * blotches[near]
            share = dab.strength * smoothstep(dab.feather / 2, -dab.feather / 2, edge)
            colours[near] = mix(
                colours[near], self.paints[dab.paint] * (1 - 0.18 * self.coat.mottle * blotches[near, None]), share
            )
            if dab.paint == "crease":
                heights[near] -= share
            else:
                heights[near] *= 1 - share * _HIDES_GRAIN.get(dab.paint, 0.4)
        return self.grained(colours, heights), heights

    def blotched(self, blotches: Floats) -> Floats:
        mottle, paints = self.coat.mottle, self.paints
        colours = mix(paints["colour"], paints["back"], 0.7 * mottle * smoothstep(-0.3, 1.6, blotches))
        return mix(colours, paints["belly"], 0.35 * mottle * smoothstep(-0.5, -2, blotches))

    def grained(self, colours: Floats, heights: Floats) -> Floats:
        if self.coat.pattern == "meat":
            colours = mix(colours, self.paints["belly"], 0.5 * smoothstep(0.15, 0.7, heights))  # strands of fat
        return np.asarray(colours * np.maximum(1 + 0.55 * heights, 0.2)[..., None])

    def shaded(self, colours: Floats, openness: Floats, hollowness: Floats, normals: Floats) -> Floats:
        """Light from above, furrows darkened and ridges worn pale, as a miniature is painted."""
        openness, hollowness = openness + 0.45 * self.softness * (1 - openness), hollowness * (1 - 0.75 * self.softness)
        colours = mix(colours, 0.5 * colours + self.paints["shadow"], 0.6 * (1 - openness))
        light = (0.36 + 0.68 * openness) * (1 + 0.15 * normals[:, 2]) * (1 - np.clip(hollowness, -0.22, 0.5))
        return np.asarray(colours * light[:, None])

    def material(self, name: str, colours: Floats, heights: Floats, normals: Floats | None = None) -> Material:
        """A material from images of colour, of the grain's height, and perhaps of normals in tangent space."""
        down, across = np.gradient(heights)
        bumps = 0.8 * np.stack([-across, down, np.zeros_like(down)], axis=-1)
        bumps += UP if normals is None else normals
        bumps *= 127.5 / np.sqrt(np.einsum("...i,...i", bumps, bumps) + 1e-9)[..., None]
        return Material(
            name,
            (1.0, 1.0, 1.0, 1.0),
            roughness=_ROUGHNESS[self.coat.pattern],
            colour_map=working_texture(f"{name}_colour", to_srgb(colours)),
            normal_map=working_texture(f"{name}_normal", np.clip(bumps + 128, 0, 255).astype(np.uint8)),
        )

    def axial(self, shape: tuple[int, int], length: float, girth: float) -> tuple[Floats, Floats]:
        """Images of colour and height for a skin that is so long and so far round, with its belly down the middle."""
        v, u = np.meshgrid(*(np.linspace(0, 1, side, dtype=np.float32) for side in shape), indexing="ij")
        from_belly = 2 * np.abs(u - 0.5)
        across, along = from_belly * girth / 2, v * length
        heights = grain.sample(grain.relief(self.coat.pattern), across / self.tile, along / self.tile)
        blotches = grain.sample(grain.noise(self.seed + 10), across / _BLOTCH_TILE, along / _BLOTCH_TILE)
        saddles = from_belly + 0.28 * np.abs(along / girth * 2.2 % 1 * 2 - 1) + 0.03 * blotches
        colours = mix(self.blotched(blotches), self.paints["back"], self.coat.mottle * smoothstep(0.8, 0.9, saddles))
        belly = smoothstep(0.34, 0.26, from_belly)
        if self.coat.pattern == "scales":
            heights += belly * (smoothstep(0, 0.3, along / self.tile * 9 % 1) * 0.9 - 0.85 - heights)
        return self.grained(mix(colours, self.paints["belly"], belly), heights), heights
