from .check import count_in_model as count_in_model, count_in_package as count_in_package
from .find import (
    ModelFile as ModelFile,
    Region as Region,
    find_hands as find_hands,
    find_head as find_head,
    find_rig as find_rig,
    read_model_file as read_model_file,
)
from .order import Shapes as Shapes, is_in_order as is_in_order, still_shapes as still_shapes
from .reports import (
    Channel as Channel,
    ChannelCheck as ChannelCheck,
    ChannelFault as ChannelFault,
    ChannelsAdded as ChannelsAdded,
    CountedMesh as CountedMesh,
    KeyedMesh as KeyedMesh,
)
from .shapes import face_shapes as face_shapes, following as following, hand_shapes as hand_shapes
from .write import require_room as require_room, write_channels as write_channels
