"""Second arms, a serpent's tail and kept bones, measured on the packages of a build."""

import shutil

import numpy as np
import pytest
from lxml import etree

import racekit
from racekit_common.errors import RacekitError
from reframe.appendages import with_second_arms
from reframe.extra_bones import choose_bones
from rig.formats.files import write_model
from rig.human import HUMAN
from rig.humanoid.appendages import TAIL_LEG, find_second_arms, lies_on_tail
from rig.rotations import degrees_between
from tests.support.creatures import write_draft_knobs
from tests.support.game import make_game
from tests.support.garments import shirt, worn
from tests.support.rigs import make_rig
from tests.support.stand_in_install import add_native_clips
from tests.support.tails import points_on, reframed, tail_bones
from tpactool import AssetIndex, kinds, read_body, read_clip, read_skeleton
from tpactool.formats import ClipRecord, Optimized


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return add_native_clips(make_game(tmp_path_factory.mktemp("game")))


def build(folder, preset, game, keep_bones=False, layout="whole", **more):
    body = racekit.BodyRecipe(str(write_draft_knobs(folder, preset)), keep_bones=keep_bones, layout=layout)
    return racekit.build_race(racekit.Recipe("odd", body=body, **more), parent=folder / "out", game=game)


def delivered(built):
    """The body, and each clip but the adders, which are no poses."""
    index = AssetIndex.of_modules([built.module])
    skeleton = read_skeleton(index.load(index.of_kind(kinds.SKELETON)[0]))
    items = [index.load(entry) for entry in index.of_kind(kinds.CLIP)]
    assert {len(Optimized.of(item).bones) for item in items} == {len(skeleton)}
    clips = [(ClipRecord.of(item), read_clip(item, skeleton)) for item in items if "adder" not in item.name]
    return read_body(index, skeleton, ["odd_body"]), clips


def test_second_arms_follow_the_arm_on_their_side():
    beast = reframed("beast")
    moving, chains = with_second_arms(beast.body, beast), find_second_arms(beast.source, beast.humanoid)
    assert len(chains) == 2
    for chain in chains:
        hand = beast.source.weights[:, chain.bones[-1]] > 0.5
        shoulder = HUMAN.index("r_upperarm_twist" if chain.joints[-1, 0] > 0 else "l_upperarm_twist")
        assert beast.body.weights[hand, shoulder].max() < 0.05
        assert moving.weights[hand, shoulder].min() > 0.25


def test_a_serpent_slithers_on_the_ground(tmp_path, game):
    built = build(tmp_path, "serpent", game)
    body, clips = delivered(built)
    assert lies_on_tail(body)
    assert '"l_foot"' not in (built.module / "ModuleData" / "monsters.xml").read_text()
    for record, clip in clips:
        assert "disable_foot_ik" in record.flags
        assert np.abs(points_on(body, TAIL_LEG, clip)[..., 2].min(axis=1)).max() < 0.01
    walk = next(clip for _, clip in clips if "walk_forward" in clip.name)
    across = points_on(body, TAIL_LEG, walk)[..., 0] - walk.origins[:, :1, 0]
    assert np.ptp(across, axis=0).max() > 0.1


def test_without_the_game_a_serpent_is_stiff_and_says_why(tmp_path):
    assert any("tail stays stiff" in note for note in build(tmp_path, "serpent", None).races[0].notes)


@pytest.fixture(scope="module")
def lizard(tmp_path_factory, game):
    folder = tmp_path_factory.mktemp("lizard")
    write_model(folder / "shirt.glb", worn(shirt()))
    armour = racekit.ArmourRecipe(
        pieces=(racekit.PieceRecipe(file=str(folder / "shirt.glb"), covers=("body",)),), worn=False
    )
    return build(folder, "lizard", game, ("tail*",), "parts", armour=armour)


def test_kept_bones_go_through_every_step(lizard):
    race = lizard.races[0]
    assert race.physics.coverage.held > 0.95
    assert race.armour[0].clipped_at_rest < 0.01
    assert race.preview.exists()
    assert lizard.audit.errors == ()


def test_armour_leaves_the_tail_in_sight(lizard):
    body, _ = delivered(lizard)
    assert (body.weights[:, tail_bones(body)] > 0.5).any(axis=0).all()
    (piece,) = etree.parse(lizard.module / "ModuleData" / "items.xml").iterfind(".//Item[@mesh='odd_shirt']//Armor")
    assert piece.get("covers_body") is None


def test_the_audit_finds_a_short_clip_that_a_game_update_brings(tmp_path, game, lizard):
    assert "clip-too-few-bones" not in {finding.rule for finding in lizard.audit.findings}
    updated = shutil.copytree(game, tmp_path / "game")
    path = updated / "Modules" / "Native" / "ModuleData" / "action_sets.xml"
    sets = etree.parse(path)
    human = sets.find("action_set[@id='as_human_warrior']")
    etree.SubElement(human, "action", type="act_new", animation=human.find("action").get("animation"))
    sets.write(path)
    findings = racekit.audit_modules([lizard.module], game=updated).findings
    assert {tuple(f.details) for f in findings if f.rule == "clip-too-few-bones"} == {("act_new",)}


def test_a_kept_tail_stays_over_the_ground_and_closes_its_loops(lizard):
    body, clips = delivered(lizard)
    tail = tail_bones(body)
    assert any("EFSDK" in note for note in lizard.races[0].notes)
    assert min(points_on(body, tail, clip)[..., 2].min() for _, clip in clips) > -0.01
    gaits = [clip.rotations[:, tail] for record, clip in clips if record.usage("bip_mov_ik")]
    assert max(degrees_between(keys[0], keys[-1]).max() for keys in gaits) < 2
    assert max(degrees_between(keys, keys[:1]).max() for keys in gaits) > 5


def test_kept_bones_need_the_game(tmp_path):
    write_model(tmp_path / "imp.glb", make_rig(extras=("tail",)))
    recipe = racekit.Recipe("imp", body=racekit.BodyRecipe(str(tmp_path / "imp.glb"), keep_bones=True))
    with pytest.raises(RacekitError, match="every clip of the human's must be rewritten"):
        racekit.build_race(recipe, parent=tmp_path)


def test_a_bad_choice_of_bones_is_refused(monkeypatch):
    lizard = reframed("lizard")
    with pytest.raises(RacekitError, match="matches none of the model's bones"):
        choose_bones(lizard, ["wing*"])
    monkeypatch.setattr("reframe.extra_bones.MOST_BONES", len(HUMAN) + 2)
    with pytest.raises(RacekitError, match="has room for 2"):
        choose_bones(lizard, ["tail*"])
