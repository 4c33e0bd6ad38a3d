"""Rule out most of many texts in one pass, several times quicker than a search for each."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

_BITS = 18  # of a hash: a block has some tens of thousands of different words
_SPREAD = np.uint32(2654435761)  # Knuth's multiplier
_WORD = 4  # bytes
_MOST_WORDS = 6  # of a text; more rule out no more


class Sieve:
    """Wherever a text of 7 bytes or more stands, one of four ways to cut it into words falls on the block's own."""

    def __init__(self, texts: Collection[str]) -> None:
        self._texts = list(texts)
        cuts = [[np.resize(_hashes(text.encode()[at:]), _MOST_WORDS) for at in range(_WORD)] for text in texts]
        self._cuts = np.array(cuts)  # (texts, cuts, words)

    def may_stand_in(self, block: str) -> list[str]:
        seen = np.zeros(1 << _BITS, bool)
        seen[_hashes(block.encode())] = True
        return [self._texts[index] for index in np.flatnonzero(seen[self._cuts].all(axis=2).any(axis=1))]


def _hashes(content: bytes) -> NDArray[np.intp]:
    words = np.frombuffer(content, np.uint32, len(content) // _WORD)
    return ((words * _SPREAD) >> (32 - _BITS)).astype(np.intp)
