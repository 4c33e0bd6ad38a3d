"""Small races on disk, and what tests ask of them."""

from functools import cache

from race_xml.spec import RaceSpec, WholeBody
from racekit.delivered import read_race
from rig.formats import encode_model
from tests.support.rigs import make_rig
from tpactool.index import AssetIndex


@cache
def model_bytes(family="mixamo", suffix=".glb", **knobs):
    return encode_model(make_rig(family, **knobs), suffix)


def write_race(parent, id, text="", body=False):
    """A race's folder. `text` follows the id; `body` adds a made-up model."""
    folder = parent / id
    folder.mkdir(parents=True, exist_ok=True)
    if body:
        (folder / "body.glb").write_bytes(model_bytes())
        text = f'[body]\nmodel = "body.glb"\n{text}'
    (folder / "race.toml").write_text(f'id = "{id}"\n{text}\n', encoding="utf-8")
    return folder


def snapshot(folder):
    """Every file's bytes and every folder's name."""
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def read_built(module, id):
    """A whole-body race on its own skeleton, from its package. Its size is as written."""
    spec = RaceSpec(id, skeleton=f"{id}_skeleton", body=WholeBody(f"{id}_body", f"{id}_hidden"))
    return read_race(spec, AssetIndex.of_modules([module]))
