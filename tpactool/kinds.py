"""The types of items, and of the data that their segments hold."""

from tpactool.guids import Guid, guid_text, parse_guid

_NAMES: dict[Guid, str] = {}


def _named(name: str, guid: str) -> Guid:
    _NAMES[kind := parse_guid(guid)] = name
    return kind


SKELETON = _named("skeleton", "c635a3d5-eabb-45dd-883e-aa57e4196113")
MASTER = _named("master", "bafab007-7e3f-453f-bac6-e7640043112b")
CLIP = _named("clip", "506509c8-e563-4ca4-b166-a53b92e913a7")
SOURCE = _named("source", "3eba3679-debd-4c7a-8634-f121f6325e33")
METAMESH = _named("metamesh", "a08f8b97-197c-4bea-b95b-53846cae834e")
MATERIAL = _named("material", "1db01393-6902-4f19-83ba-b37a39830717")
TEXTURE = _named("texture", "c974cbcb-5f1c-49f6-9a32-2b5b6c92c2e8")
PHYSICS_SHAPE = _named("physics-shape", "e8528e0e-64b6-4e61-bae0-7569c0452aea")
PARTICLE = _named("particle", "6de14d67-dd9a-45be-9463-0281c3d8dd51")
SHADER = _named("shader", "b46528df-0344-4ff9-80f2-e30cd6c4fcc3")
MORPH_ANIMATION = _named("morph-animation", "cab5ba7b-818e-4432-8e37-03e291d9b8c0")
ITEM_NAMES = dict(_NAMES)  # The types above are of items, and those below are of data.

SKELETON_DEFINITION = _named("bones", "11d07d37-e720-406b-ab67-c846f96a8771")
SKELETON_PHYSICS = _named("physics", "9b6ac06d-a546-40af-a555-40d301ab4b2f")
KEYS = _named("keys", "d07d816d-3ced-421c-a6af-b793e75dc2be")
OPTIMIZED = _named("optimized keys", "6c1e136f-d0b7-41ff-bb7a-275f3630db25")
SHORT_OPTIMIZED = _named("shortened keys", "8fc3fc2a-4bc9-46c5-8525-f33a6e257b72")
FBX_SETTINGS = _named("FBX settings", "e97d3df8-4257-40db-9f42-1436e339d581")
EDIT_DATA = _named("edit data", "3d41985f-24d2-4fc1-82e4-6a6e0da3f4e2")
NAME_TABLE = _named("name table", "644030f6-8a42-4c86-b935-9b9daa9391c2")
VERTEX_STREAM = _named("vertex stream", "bb1df897-584f-4770-abf2-663fe449f247")
CLOTH_MAP = _named("cloth map", "af41613e-bd4d-46ec-8284-debb56c042dc")
CLOTH_COOK = _named("cloth cook", "b97e0f10-df49-4666-8f1d-ada6630d4b4e")
TEXTURE_SETTINGS = _named("import settings", "7c475be2-7c8d-431d-b0e1-53218d047fb9")
TEXTURE_SOURCE = _named("source info", "8ab981a7-6ba0-4908-9606-91ad341d19a9")
PIXELS = _named("pixels", "70ee4e2c-79e4-4b2d-8d54-d53ecd2a559c")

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
