"""A race's clips as package items."""

from dataclasses import dataclass, replace

from retarget.editing import after_rest, with_duration
from rig.clip import Clip
from rig.skeleton import Skeleton
from tpactool.animations import clip_item, master_item
from tpactool.formats.clip import ClipRecord
from tpactool.guids import Guid
from tpactool.items import Item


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

    def master(self, name: str, clip: Clip) -> Master:
        """As the Kit writes one: the rest pose, then the clip from frame 1."""
        keys = after_rest(with_duration(clip), self.skeleton)
        return Master(master_item(self.module, name, keys, self.skeleton, self.skeleton_guid), keys)

    def clip(self, name: str, record: ClipRecord, master: Master) -> Item:
        whole = replace(record, start=1.0, end=len(master.keys) - 1.0)
        return clip_item(self.module, name, whole, master.item, master.keys, self.skeleton)
