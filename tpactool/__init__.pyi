from . import kinds as kinds
from .animations import (
    clip_item as clip_item,
    has_keys as has_keys,
    master_item as master_item,
    read_clip as read_clip,
    read_master as read_master,
)
from .bodies import body_items as body_items, read_body as read_body, read_textured as read_textured
from .cache import cache_name as cache_name, cache_of as cache_of, read_cache as read_cache
from .cloth_items import (
    cook_fault as cook_fault,
    has_cloth as has_cloth,
    map_fault as map_fault,
    read_cloth as read_cloth,
    with_cloth_body as with_cloth_body,
)
from .cooked import is_stale as is_stale
from .dump import (
    AssetDump as AssetDump,
    SegmentDump as SegmentDump,
    dump_cached as dump_cached,
    dump_item as dump_item,
    dump_lines as dump_lines,
)
from .errors import MissingDataError as MissingDataError, UnknownLayoutError as UnknownLayoutError
from .exports import Exporter as Exporter, NoSkeletonError as NoSkeletonError
from .folders import (
    CACHES as CACHES,
    EDITABLE as EDITABLE,
    PUBLISHED as PUBLISHED,
    SOURCES as SOURCES,
    editable_module as editable_module,
    file_names as file_names,
    files_under as files_under,
    loaded_tree as loaded_tree,
    owning_module as owning_module,
    tree as tree,
)
from .geometry import from_edit_data as from_edit_data
from .guids import (
    NO_GUID as NO_GUID,
    Guid as Guid,
    guid_text as guid_text,
    guid_texts as guid_texts,
    stable_guid as stable_guid,
)
from .heads import FACE_TAGS as FACE_TAGS, with_face_tags as with_face_tags
from .index import AssetIndex as AssetIndex
from .items import (
    Item as Item,
    Segment as Segment,
    Span as Span,
    data_hash as data_hash,
    describe as describe,
    readable as readable,
)
from .layout import (
    FbxSource as FbxSource,
    RecordVersions as RecordVersions,
    module_chunks as module_chunks,
    published_items as published_items,
    versions_of as versions_of,
    with_versions as with_versions,
)
from .lookup import (
    PathLike as PathLike,
    Paths as Paths,
    find_files as find_files,
    find_packages as find_packages,
    select as select,
    select_some as select_some,
    with_neighbours as with_neighbours,
)
from .materials import read_material as read_material
from .mesh_kinds import body_tags as body_tags
from .meshes import MeshPart as MeshPart, read_edit_data as read_edit_data, read_meshes as read_meshes
from .package import (
    Entry as Entry,
    Package as Package,
    package_chunks as package_chunks,
    read_item as read_item,
    read_package as read_package,
    read_package_guid as read_package_guid,
    read_table as read_table,
)
from .palette import with_palette as with_palette
from .pixels import dds_file as dds_file, read_image as read_image
from .reshape import reshaped_metamesh as reshaped_metamesh, reshaped_proxy as reshaped_proxy
from .rounding import as_stored as as_stored
from .save import Saved as Saved, save_package as save_package, write_package as write_package
from .skeletons import (
    choose_skeleton as choose_skeleton,
    find_skeleton as find_skeleton,
    read_physics as read_physics,
    read_skeleton as read_skeleton,
    skeleton_item as skeleton_item,
    with_physics as with_physics,
)
from .verify import (
    Fault as Fault,
    FileCheck as FileCheck,
    require_sound as require_sound,
    require_sound_item as require_sound_item,
    verify_cache as verify_cache,
    verify_package as verify_package,
)
from .vertex_data import edit_data as edit_data, frames_fault as frames_fault, geometry_fault as geometry_fault
