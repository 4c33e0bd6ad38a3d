"""Names for a race's clips in its package."""

import re
import unicodedata
from collections.abc import Iterable

import xxhash

from tpactool.formats.clip import MAX_NAME_BYTES


class AssetNames:
    """Hands out a race's clip names: new to the game, and short enough for it."""

    def __init__(self, race: str, taken: Iterable[str]) -> None:
        self._race = race
        self._taken = {name.lower() for name in taken}

    def make(self, wanted: str) -> str:
        plain = unicodedata.normalize("NFKD", wanted).encode("ascii", "ignore").decode().lower()
        name = whole = f"{self._race}_{re.sub('[^a-z0-9]+', '_', plain).strip('_') or 'clip'}"
        if len(name) > MAX_NAME_BYTES:
            name = f"{whole[: MAX_NAME_BYTES - 9]}_{xxhash.xxh32_hexdigest(whole.encode())}"
        stem, number = name, 1
        while name.lower() in self._taken:
            number += 1
            name = f"{stem[: MAX_NAME_BYTES - len(str(number)) - 1]}_{number}"
        self._taken.add(name.lower())
        return name
