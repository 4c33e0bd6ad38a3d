"""Levels of detail, which the Kit and other engines know by their objects' names."""

import re
from collections.abc import Sequence

_LEVEL = re.compile(r"[._ -]lod_?(\d+)", re.IGNORECASE)


def are_finest(names: Sequence[str]) -> list[bool]:
    """Which of these objects have no finer copy among the others."""
    levels = [int(found[1]) if (found := _LEVEL.search(name)) else 0 for name in names]
    stems = [_LEVEL.sub("", name).lower() for name in names]
    finest = {stem: level for level, stem in sorted(zip(levels, stems, strict=True), reverse=True)}
    return [level == finest[stem] for stem, level in zip(stems, levels, strict=True)]
