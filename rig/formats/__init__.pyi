from .assembly import assemble as assemble, unique_names as unique_names
from .fbx.document import FbxDocument as FbxDocument
from .files import (
    READ_SUFFIXES as READ_SUFFIXES,
    WRITE_SUFFIXES as WRITE_SUFFIXES,
    encode_model as encode_model,
    is_our_model as is_our_model,
    read_model as read_model,
    read_scene as read_scene,
    read_with_axes as read_with_axes,
    require_edited_by_us as require_edited_by_us,
    with_key_lists as with_key_lists,
    write_model as write_model,
)
from .folders import allowed_folders as allowed_folders, allowing_folders as allowing_folders
from .images import COLOUR as COLOUR, TextureSource as TextureSource, texture_notes as texture_notes
from .limits import BUILT_MORPH_POINTS as BUILT_MORPH_POINTS, reading as reading
from .objects import KeyList as KeyList, NewKey as NewKey
from .scene import Shape as Shape, affine as affine, invert as invert
