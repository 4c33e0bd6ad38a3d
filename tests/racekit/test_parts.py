"""`layout = "parts"`, measured on the delivered package."""

from dataclasses import replace

import numpy as np
import pytest
from lxml import etree
from scipy.spatial import KDTree

import racekit
from morphs import parts
from racekit.native import hand_donor, head_donor
from racekit.steps.body import written_body
from rig.arrays import length, reject, unit
from rig.body import Body
from rig.clip import Clip
from rig.formats.files import encode_model, read_model
from rig.human import HUMAN
from rig.mesh import Morph
from rig.skinning import skin
from tests.support.game import make_game
from tests.support.human_motion import played
from tests.support.packages import human_masters
from tests.support.pages import read_scene
from tests.support.races import model_bytes, write_race
from tests.support.real_data import GAME, needs_data, rig_file
from tpactool import kinds
from tpactool.guids import NO_GUID
from tpactool.index import AssetIndex
from tpactool.meshes import metamesh_item, read_meshes
from tpactool.package import Package, package_chunks
from tpactool.skeletons import read_skeleton

PARTS = 'layout = "parts"\n'


class Built:
    def __init__(self, recipe, parent, game):
        self.result = racekit.build_race(recipe, parent=parent, game=game)
        self.index = AssetIndex.of_modules([self.result.module])
        self.skeleton = read_skeleton(self.index.load(self.index.of_kind(kinds.SKELETON)[0]))
        assert self.result.audit.errors == self.result.audit.warnings == ()

    def parts(self, slot, lod=0):
        return read_meshes(self.index.load(self.index.find(kinds.METAMESH, f"orc_{slot}")), lod)

    def body(self, slot):
        return Body(self.skeleton, tuple(part.mesh for part in self.parts(slot)))

    def widest_gap(self, clips):
        """Between the points that two parts share, in any channel and in any frame."""
        trunk, widest = self.body("body"), 0
        poses = played(
            Clip("", *(np.concatenate([getattr(c, a) for c in clips]) for a in ("rotations", "origins"))), self.skeleton
        )
        for part in map(self.body, ("head", "hands", "feet")):
            distances, twins = KDTree(trunk.positions).query(part.positions)
            seam = np.flatnonzero(distances < 1e-7)
            ours, theirs = (
                skin(b.positions[v], b.weights[v], self.skeleton.rest, poses)
                for b, v in ((part, seam), (trunk, twins[seam]))
            )
            channels = [
                np.concatenate([m.offsets for m in keys])[seam]
                for keys in zip(*(m.morphs for m in part.meshes), strict=True)
            ]
            widest = max(widest, np.abs(ours - theirs).max(initial=0), np.abs(channels).max(initial=0))
            self.seam_points = getattr(self, "seam_points", 0) + len(seam)
        return widest


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return make_game(tmp_path_factory.mktemp("game"))


@pytest.fixture(scope="module")
def orc(tmp_path_factory, game):
    folder = write_race(
        tmp_path_factory.mktemp("parts"), "orc", PARTS + '[female]\nmodel = "body.glb"\n' + PARTS, body=True
    )
    return Built(folder, ".", game)


def test_the_head_has_natives_parts_in_natives_order_with_101_frames_on_lod_0(orc):
    assert [part.tags for part in orc.parts("head")] == [("face_base_mesh",), ("face_eye_mesh",), ("face_mouth_mesh",)]
    assert [part.tags[0] for part in orc.parts("female_head")] == ["face_base_mesh", "face_mouth_mesh", "face_eye_mesh"]
    counts = {
        slot: {len(p.mesh.morphs) for p in orc.parts(slot)} for slot in ("head", "hands", "body", "feet", "shoulders")
    }
    assert counts == {"head": {101}, "hands": {26}, "body": {0}, "feet": {0}, "shoulders": {0}}
    assert orc.parts("head", 1) and not any(part.mesh.morphs or part.tags for part in orc.parts("head", 1))


def test_the_skin_names_the_races_own_materials(orc):
    man = etree.parse(orc.result.module / "ModuleData" / "skins.xml").find("race/skin")
    base, _, mouth = (orc.index.by_guid(part.material).name for part in orc.parts("head"))
    assert set(man.xpath("face_textures/*/@name")) == {base} and set(man.xpath("mouth_textures/*/@name")) == {mouth}
    assert man.xpath("deform_keys/*")


def test_seams_stay_closed(orc):
    wild = unit(HUMAN.rotations + np.random.default_rng(0).normal(0, 0.3, (5, 28, 4)))
    assert orc.widest_gap([Clip.from_root_motion("wild", HUMAN, wild, np.zeros((5, 3)))]) < 1e-5
    assert orc.seam_points > 30


def test_the_report_and_the_page_say_which_channels_move(run, orc, game):
    (race,) = orc.result.races
    assert race.channels.hands == ("finger bones", "finger bones") and "face_width" in race.channels.face
    assert sum("turn invisible" in note for note in race.notes) == 1
    (preview,) = racekit.preview_race(orc.result.module.parents[1], game=game)
    assert "face_width" in [key["id"] for key in read_scene(preview.page)["skins"][0]["sliders"] if key["moves"]]
    assert "of 101 channels move" in run("build", orc.result.module.parents[1], "--game", game).output


def test_hand_channels_can_be_turned_off(tmp_path, game):
    built = Built(write_race(tmp_path, "orc", PARTS + "[morphs]\nhands = false", body=True), ".", game)
    assert not any(part.mesh.morphs for part in built.parts("hands"))
    assert not any("turn invisible" in note for note in built.result.all_notes)


def test_another_races_package_can_be_the_donor(tmp_path, orc, game):
    package = (orc.result.module / "AssetPackages" / "orc.tpac").as_posix()
    folder = write_race(
        tmp_path, "orc", f'{PARTS}[morphs]\nhand_donor = "{package}"\nhead_donor = "{package}"', body=True
    )
    (folder / "body.glb").write_bytes(model_bytes("blobber"))
    channels = Built(folder, ".", game).result.races[0].channels
    assert channels.hands == ("donor", "donor") and "donor" in channels.face.values()


@pytest.mark.parametrize(
    ("text", "said"),
    [("[morphs]\nhands = false", 'layout = "parts"'), (PARTS + '[morphs]\nhead_donor = "body.glb"', "101 shape keys")],
)
def test_bad_morph_settings_are_named(tmp_path, text, said):
    with pytest.raises(racekit.RacekitError, match=said):
        racekit.build_race(write_race(tmp_path, "orc", text, body=True))


def test_a_head_too_dense_for_the_games_morph_memory_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "MOST_HEAD_VERTICES", 20)
    with pytest.raises(racekit.RacekitError, match="Simplify the head"):
        racekit.build_race(write_race(tmp_path, "orc", PARTS, body=True))


@needs_data
@pytest.mark.parametrize("model", ["Male_Adult_01.fbx", "human-male.glb", "hill_troll"])
def test_a_real_hand_closes_on_a_3_cm_handle_and_its_seams_hold(tmp_path, model):
    settings = racekit.BodyRecipe(str(rig_file(model)) if "." in model else model, layout="parts")
    built = Built(racekit.Recipe("orc", body=settings), tmp_path, GAME)
    assert built.widest_gap(human_masters()) < 1e-5

    reframed, hands = written_body(settings).reframed, built.body("hands")
    closed = hands.positions + np.concatenate([mesh.morphs[19].offsets for mesh in hands.meshes])
    for finger in (finger for finger in reframed.humanoid.fingers if not finger.is_thumb):
        points = reframed.source.positions[reframed.source.weights[:, list(finger.bones)].sum(axis=1) > 0.5]
        reach = length(points - reframed.source.skeleton.rest.positions[finger.bones[0]])
        tip = KDTree(hands.positions).query(points[reach > reach.max() - 0.015])[1]
        grip = HUMAN.index(f"{finger.side}_finger0")
        rest = built.skeleton.rest
        assert length(reject(closed[tip] - rest.positions[grip], rest.axes[grip, :, 2])).min() < 0.015 + 0.01


def test_the_mans_and_the_womans_heads_share_that_memory(tmp_path, orc, monkeypatch):
    monkeypatch.setattr(parts, "MOST_HEAD_VERTICES", len(orc.body("head").positions))
    with pytest.raises(racekit.RacekitError, match="race's heads"):
        racekit.build_race(write_race(tmp_path, "orc", f'{PARTS}[female]\nmodel = "body.glb"\n{PARTS}', body=True))


def test_a_mapped_shape_key_may_be_on_only_one_of_the_two_models(tmp_path):
    text = f'{PARTS}[female]\nmodel = "her.glb"\n{PARTS}[morphs]\nshape_keys = {{ pout = "Kiss" }}'
    folder = write_race(tmp_path, "orc", text, body=True)
    (folder / "her.glb").write_bytes(model_bytes())
    body = read_model(folder / "body.glb").body
    keyed = [replace(mesh, morphs=(Morph("Kiss", np.full_like(mesh.positions, 0.004)),)) for mesh in body.meshes]
    (folder / "body.glb").write_bytes(encode_model(Body(body.skeleton, tuple(keyed)), ".glb"))
    assert "Kiss" in racekit.build_race(folder).races[0].channels.face["pout"]


def test_natives_head_and_hands_are_the_donors_unless_they_cannot_be_read(tmp_path):
    module = racekit.build_race(write_race(tmp_path, "man", PARTS + 'skeleton = "human"', body=True)).module
    built = AssetIndex.of_modules([module])
    parts = {slot: read_meshes(built.load(built.find(kinds.METAMESH, f"man_{slot}"))) for slot in ("head", "hands")}
    native = [metamesh_item("Native", f"{slot}_male_a", meshes, len(HUMAN)) for slot, meshes in parts.items()]

    def donors(name, items):
        (tmp_path / name).write_bytes(b"".join(package_chunks(Package.of(NO_GUID, items))))
        index = AssetIndex.of_packages([tmp_path / name])
        return len(head_donor(None, index)), hand_donor(None, index) is not None

    assert donors("whole.tpac", native) == (3, True)
    assert donors("damaged.tpac", [item.with_metadata(b"\xff" * 40) for item in native]) == (0, False)


def test_the_kits_fbx_names_a_heads_parts_as_the_kit_takes_them(tmp_path):
    result = racekit.build_race(write_race(tmp_path, "orc", PARTS + '[output]\npackages = "editor"', body=True))
    meshes = read_model(result.module / "AssetSources" / "orc.fbx").body.meshes
    keys = {mesh.name: len(mesh.morphs) for mesh in meshes if mesh.name.startswith("orc_head")}
    assert keys == {"orc_head": 101, "orc_head.eye": 101, "orc_head.mouth": 101, "orc_head.lod1": 0}
