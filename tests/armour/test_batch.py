from dataclasses import replace

import numpy as np

from armour.batch import refit_pieces
from armour.pieces import Piece
from armour.target import Fitting
from racekit.race import BuildContext
from racekit.steps.armour import wearer_of
from racekit_common import ResultCache, caching, no_progress
from tests.support.garments import boots, helmet, written


def test_a_body_is_prepared_once_and_pieces_do_not_depend_on_their_batch(tmp_path, monkeypatch):
    wearer = wearer_of("dwarf", [written("dwarf")], BuildContext("dwarf", None, no_progress))
    cap, shoes = (Piece(mesh.name, {"": (mesh,)}, tmp_path / "set.glb") for mesh in (helmet(), boots()))
    loose = Piece("loose", {"": (replace(helmet(), weights=0 * helmet().weights),)}, tmp_path / "set.glb")
    (first, fresh), _ = refit_pieces([cap, shoes], wearer, no_progress)
    with caching(ResultCache(tmp_path / "cache", "1", ("armour", "rig", "tpactool", "racekit_common"))):
        refit_pieces([shoes, loose], wearer, no_progress)
        monkeypatch.delattr(Fitting, "of")
        (again, new), (failure,) = refit_pieces([loose, shoes, cap], wearer, print)
    assert again.piece is shoes and "not skinned" in failure.cause
    assert np.array_equal(again.variants[""][0].positions, fresh.variants[""][0].positions)
    assert np.array_equal(new.variants[""][0].positions, first.variants[""][0].positions)
