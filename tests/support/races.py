"""Small races on disk, and what tests ask of them."""

from functools import cache

from racekit.delivered import read_race
from racekit.results import RaceAssets
from rig.formats.files import encode_model
from rig.human import HUMAN_SCALE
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
    return read_race(id, RaceAssets(f"{id}_skeleton", (f"{id}_body",)), HUMAN_SCALE, AssetIndex.of_modules([module]))
