"""A skin's colour gradient, which multiplies the textures of its body, head, hands and feet."""

import re
from collections.abc import Sequence

from racekit_common import RacekitError

Colour = tuple[float, float, float]
WHITE: Colour = (1.0, 1.0, 1.0)
FEWEST_POINTS, MOST_POINTS = 2, 32  # The game reads the point after the chosen one, and has room for 32.
_LAST_OFFSET = 0.99


def gradient(tones: Sequence[str], key: str = "skin_tones") -> list[Colour]:
    """The points for a recipe's tones. With none they are white, which leaves the textures as they were painted."""
    if len(tones) > MOST_POINTS:
        raise RacekitError(f"{key} has {len(tones)} colours.", f"Give {MOST_POINTS} at most, as the game allows.")
    for tone in tones:
        if not re.fullmatch("#[0-9a-fA-F]{6}", tone):
            raise RacekitError(f'{key} cannot contain "{tone}".', 'Write each colour as in "#c8b49a".')
    points = [(r / 255, g / 255, b / 255) for r, g, b in (bytes.fromhex(tone[1:]) for tone in tones)] or [WHITE]
    return points if len(points) >= FEWEST_POINTS else points * FEWEST_POINTS


def colour_at(points: Sequence[Colour], offset: float) -> Colour:
    """The game's multiplier for a face key's skin colour, from 0 to 1."""
    place, share = divmod(min(offset, _LAST_OFFSET) * (len(points) - 1), 1)
    red, green, blue = (a + (b - a) * share for a, b in zip(points[int(place)], points[int(place) + 1], strict=True))
    return red, green, blue


def point_texts(points: Sequence[Colour]) -> list[str]:
    """A repeated point gets more zeros, since the game may merge points whose text is the same."""
    zeros = ("0" * points[:place].count(point) for place, point in enumerate(points))
    return [", ".join(f"{part:.3f}{more}" for part in point) for point, more in zip(points, zeros, strict=True)]
