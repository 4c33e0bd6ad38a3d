from armour.refit import refit
from racekit.wardrobe import wearer
from tests.support.garments import shirt, worn, written


def test_armour_fitted_on_a_simplified_body_clears_the_whole_one(monkeypatch):
    race = wearer.Wearer("dwarf", "dwarf", written("dwarf"), None, None)
    whole = race.form(female=False)
    monkeypatch.setattr(wearer, "_MOST_TRIANGLES", len(whole.body.triangles) * 3 // 4)
    coarse = race.form(female=False)
    assert len(coarse.body.triangles) < 0.8 * len(whole.body.triangles)
    assert whole.gauge.measure(worn(*refit([shirt()], coarse.fitting).meshes), 200).at_rest < 0.005
