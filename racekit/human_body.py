"""The human's body on `human_skeleton`: the install's own, else racekit's human preset."""

from functools import cache

from rig.body import Body
from rig.human import HUMAN
from tpactool import kinds
from tpactool.bodies import read_textured
from tpactool.index import AssetIndex

_PARTS = ("body", "feet", "hands", "head")
_TEXTURE_PIXELS = 512
_DRAFT = 0.3


def human_body(index: AssetIndex | None, female: bool = False) -> Body:
    return native_body(index, female) or preset_body()


def native_body(index: AssetIndex | None, female: bool = False) -> Body | None:
    """Native's man or woman, if the packages hold every part."""
    if index is None:
        return None
    entries = [index.find(kinds.METAMESH, f"{part}_{'female' if female else 'male'}_a") for part in _PARTS]
    parts = [read_textured(index.load(entry), index, max_size=_TEXTURE_PIXELS) for entry in entries if entry]
    meshes = tuple(mesh for part in parts for mesh in part if mesh.weights.any())
    return Body(HUMAN, meshes) if len(parts) == len(_PARTS) and meshes else None


@cache
def preset_body() -> Body:
    from blobber.assembly import assemble
    from blobber.generator import generate
    from blobber.knob_files import knobs_from
    from reframe.onto_skeleton import fitted_onto
    from reframe.reframing import reframe
    from rig.humanoid.mapping import find_humanoid

    assembly = assemble(generate(knobs_from({"preset": "human", "detail": _DRAFT}, "human")))
    body = assembly.model.body
    return fitted_onto(reframe(body, find_humanoid(body, assembly.roles)), HUMAN).body
