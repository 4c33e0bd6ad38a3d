"""A race's clips as package items, and their names."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

import xxhash

from retarget.edits import after_rest, with_duration
from rig import Clip, OwnBones, Skeleton
from tpactool import Guid, Item, clip_item, master_item
from tpactool.formats import MAX_NAME_BYTES, ClipRecord


@dataclass(frozen=True, eq=False)
class Master:
    item: Item
    keys: Clip  # with the rest pose as frame 0


@dataclass(frozen=True, eq=False)
class Packer:
    """The game shares keys between clips of one master and start frame. So each clip plays all of its master."""

    module: str
    skeleton: Skeleton
    skeleton_guid: Guid
    has_face: bool = False
    has_feet: bool = True  # Without, a tail lies on the leg bones.
    own_bones: OwnBones | None = None  # What the clips are written for, if `skeleton` only stands in for it.

    @property
    def _written(self) -> Skeleton:
        return self.own_bones.skeleton if self.own_bones else self.skeleton

    def master(self, name: str, clip: Clip) -> Master:
        """As the Kit writes one: the rest pose, then the clip from frame 1."""
        keys = after_rest(with_duration(self.own_bones.clip(clip) if self.own_bones else clip), self._written)
        return Master(master_item(self.module, name, keys, self._written, self.skeleton_guid), keys)

    def clip(self, name: str, record: ClipRecord, master: Master) -> Item:
        if not self.has_feet:
            record = replace(record, flags=tuple(dict.fromkeys([*record.flags, "disable_foot_ik"])))
        whole = replace(record, start=1.0, end=len(master.keys) - 1.0)
        return clip_item(self.module, name, whole, master.item, master.keys, self._written)


class AssetNames:
    """Hands out a race's clip names: new to the game, and short enough for it."""

    def __init__(self, race: str, taken: Iterable[str]) -> None:
        self._race = race
        self._taken = {name.lower() for name in taken}

    def make(self, wanted: str, spare: int = 0) -> str:
        """`spare` bytes are left for a suffix."""
        most = MAX_NAME_BYTES - spare
        plain = unicodedata.normalize("NFKD", wanted).encode("ascii", "ignore").decode().lower()
        name = whole = f"{self._race}_{re.sub('[^a-z0-9]+', '_', plain).strip('_') or 'clip'}"
        if len(name) > most:
            name = f"{whole[: most - 9]}_{xxhash.xxh32_hexdigest(whole.encode())}"
        stem, number = name, 1
        while name.lower() in self._taken:
            number += 1
            name = f"{stem[: most - len(str(number)) - 1]}_{number}"
        self._taken.add(name.lower())
        return name
