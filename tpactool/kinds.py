"""The types of items, and of the data that their segments hold."""

from tpactool.guids import Guid, guid_text, parse_guid

SKELETON = parse_guid("c635a3d5-eabb-45dd-883e-aa57e4196113")
MASTER = parse_guid("bafab007-7e3f-453f-bac6-e7640043112b")
CLIP = parse_guid("506509c8-e563-4ca4-b166-a53b92e913a7")
SOURCE = parse_guid("3eba3679-debd-4c7a-8634-f121f6325e33")
METAMESH = parse_guid("a08f8b97-197c-4bea-b95b-53846cae834e")
MATERIAL = parse_guid("1db01393-6902-4f19-83ba-b37a39830717")
TEXTURE = parse_guid("c974cbcb-5f1c-49f6-9a32-2b5b6c92c2e8")

ITEM_NAMES = {
    SKELETON: "skeleton",
    MASTER: "master",
    CLIP: "clip",
    SOURCE: "source",
    METAMESH: "metamesh",
    MATERIAL: "material",
    TEXTURE: "texture",
    parse_guid("e8528e0e-64b6-4e61-bae0-7569c0452aea"): "physics-shape",
    parse_guid("6de14d67-dd9a-45be-9463-0281c3d8dd51"): "particle",
    parse_guid("b46528df-0344-4ff9-80f2-e30cd6c4fcc3"): "shader",
    parse_guid("cab5ba7b-818e-4432-8e37-03e291d9b8c0"): "morph-animation",
}

SKELETON_DEFINITION = parse_guid("11d07d37-e720-406b-ab67-c846f96a8771")
SKELETON_PHYSICS = parse_guid("9b6ac06d-a546-40af-a555-40d301ab4b2f")
KEYS = parse_guid("d07d816d-3ced-421c-a6af-b793e75dc2be")
OPTIMIZED = parse_guid("6c1e136f-d0b7-41ff-bb7a-275f3630db25")
SHORT_OPTIMIZED = parse_guid("8fc3fc2a-4bc9-46c5-8525-f33a6e257b72")
FBX_SETTINGS = parse_guid("e97d3df8-4257-40db-9f42-1436e339d581")
EDIT_DATA = parse_guid("3d41985f-24d2-4fc1-82e4-6a6e0da3f4e2")
NAME_TABLE = parse_guid("644030f6-8a42-4c86-b935-9b9daa9391c2")
VERTEX_STREAM = parse_guid("bb1df897-584f-4770-abf2-663fe449f247")
CLOTH_MAP = parse_guid("af41613e-bd4d-46ec-8284-debb56c042dc")
CLOTH_COOK = parse_guid("b97e0f10-df49-4666-8f1d-ada6630d4b4e")
TEXTURE_SETTINGS = parse_guid("7c475be2-7c8d-431d-b0e1-53218d047fb9")
TEXTURE_SOURCE = parse_guid("8ab981a7-6ba0-4908-9606-91ad341d19a9")
PIXELS = parse_guid("70ee4e2c-79e4-4b2d-8d54-d53ecd2a559c")

_DATA_NAMES = {
    SKELETON_DEFINITION: "bones",
    SKELETON_PHYSICS: "physics",
    KEYS: "keys",
    OPTIMIZED: "optimized keys",
    SHORT_OPTIMIZED: "shortened keys",
    FBX_SETTINGS: "FBX settings",
    EDIT_DATA: "edit data",
    NAME_TABLE: "name table",
    VERTEX_STREAM: "vertex stream",
    CLOTH_MAP: "cloth map",
    CLOTH_COOK: "cloth cook",
    TEXTURE_SETTINGS: "import settings",
    TEXTURE_SOURCE: "source info",
    PIXELS: "pixels",
}
_NAMES = ITEM_NAMES | _DATA_NAMES

DATA_VERSIONS = {SKELETON_PHYSICS: 3, OPTIMIZED: 2, FBX_SETTINGS: 4, VERTEX_STREAM: 1, TEXTURE_SETTINGS: 4}
"""The layout that we write, where it is not 0."""

COOKED = frozenset({OPTIMIZED, SHORT_OPTIMIZED, VERTEX_STREAM, CLOTH_MAP, CLOTH_COOK, PIXELS})
"""Data that the Kit computes. Under `Assets` it lives in the cache."""

EDITOR_ONLY = frozenset({TEXTURE_SETTINGS, TEXTURE_SOURCE})
"""Data that publishing drops."""

HUMAN_SKELETON = parse_guid("dd7f3586-10ea-47d5-880e-a0c263862217")
"""The GUID of Native's item."""


def kind_name(kind: Guid) -> str:
    """A type that we do not know is named by its GUID."""
    return _NAMES.get(kind) or guid_text(kind)
