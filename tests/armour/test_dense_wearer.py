from armour import wearer
from armour.refit import refit_meshes
from racekit.race import BuildContext
from racekit.steps.armour import wearer_of
from racekit_common.workers import no_progress
from tests.support.garments import shirt, worn, written


def test_armour_fitted_on_a_simplified_body_clears_the_whole_one(monkeypatch):
    race = wearer_of("dwarf", [written("dwarf")], BuildContext("dwarf", None, no_progress))
    whole = race.target("man")
    monkeypatch.setattr(wearer, "_MOST_TRIANGLES", len(whole.body.triangles) * 3 // 4)
    coarse = race.target("man")
    assert len(coarse.body.triangles) < 0.8 * len(whole.body.triangles)
    assert whole.meter.measure(worn(*refit_meshes([shirt()], coarse.fitting).meshes), 200).at_rest < 0.005
