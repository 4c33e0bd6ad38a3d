"""Square tiles of noise, cells and fibres that repeat without a seam."""

from functools import cache

import numpy as np
from scipy import ndimage

from rig.arrays import Floats, smoothstep

TILE = 256
_CELLS = 16  # across a tile


@cache
def noise(seed: int, roughness: float = 1.3, stretch: float = 1.0) -> Floats:
    """Clouds with a mean of 0 and a deviation of 1. A low roughness gives finer ones; `stretch` draws them down."""
    down, across = np.fft.fftfreq(TILE, 1 / TILE)[:, None] * stretch, np.fft.rfftfreq(TILE, 1 / TILE)
    spectrum = np.fft.rfft2(np.random.default_rng(seed).standard_normal((TILE, TILE)))
    frequency = np.hypot(down, across)
    clouds = np.fft.irfft2(spectrum * (frequency + 4) ** -roughness * np.exp(-((frequency / 70) ** 2)))
    return np.asarray((clouds - clouds.mean()) / clouds.std(), dtype=np.float32)


@cache
def _cells(jitter: float) -> tuple[Floats, Floats]:
    """How far each texel is from its cell's wall, in cells, and a random number for its cell."""
    random = np.random.default_rng(7)
    shift, tone = jitter * random.uniform(-0.5, 0.5, (2, _CELLS, _CELLS)), random.uniform(-1, 1, (_CELLS, _CELLS))
    shift[1] += np.where(np.arange(_CELLS) % 2, 0.25, -0.25)[:, None]
    down, across = np.mgrid[:TILE, :TILE] * _CELLS / TILE
    steps = np.mgrid[-1:2, -1:2].reshape(2, 9, 1, 1)
    row, column = down.astype(int) + steps[0], across.astype(int) + steps[1]
    cell = (row % _CELLS, column % _CELLS)
    distances = np.hypot(row + 0.5 + shift[0][cell] - down, column + 0.5 + shift[1][cell] - across)
    nearest, second = np.sort(distances, axis=0)[:2]
    return second - nearest, np.take_along_axis(tone[cell], distances.argmin(axis=0)[None], axis=0)[0]


@cache
def relief(pattern: str) -> Floats:
    """A coat's heights, from about -1 in its creases to 0.3."""
    if pattern == "scales":
        wall, tone = _cells(0.45)
        heights = smoothstep(0, 0.3, wall) * (1.15 + 0.2 * tone) - 1
    elif pattern == "hide":
        wall, tone = _cells(1.0)
        heights = 0.1 * noise(1, 0.6) + 0.07 * tone - smoothstep(0.16, 0, wall) * np.clip(0.45 + 0.3 * noise(2), 0, 1)
    elif pattern == "meat":
        heights = 0.26 * noise(3, 1.4, 5) + 0.06 * noise(1, 0.6)
    else:
        heights = 0.07 * noise(1, 0.6)
    return np.asarray(heights, dtype=np.float32)


def sample(tile: Floats, across: Floats, down: Floats) -> Floats:
    """A tile's values at places given in tiles."""
    return np.asarray(
        ndimage.map_coordinates(np.pad(tile, (0, 1), "wrap"), [down % 1 * TILE, across % 1 * TILE], order=1)
    )


def wrap(tile: Floats, points: Floats, normals: Floats) -> Floats:
    """A tile's values at points (n, 3) given in tiles, cast along whichever axes the skin faces."""
    shares = np.maximum(np.abs(normals) - 0.5, 0) ** 2
    total = np.zeros(len(points), dtype=np.float32)
    for axis, (across, down) in enumerate(((1, 2), (0, 2), (0, 1))):
        facing = np.flatnonzero(shares[:, axis])
        total[facing] += shares[facing, axis] * sample(tile, points[facing, across] + 0.37 * axis, points[facing, down])
    return np.asarray(total / np.maximum(shares.sum(axis=1), 1e-6))
