"""`cloth = [...]`, and cloth in a refit, as the delivered files have them."""

import re
from dataclasses import replace

import numpy as np
import pytest

import racekit
from race_xml.cloth_bodies import cloth_bodies_root, read_cloth_bodies, read_cloth_body
from race_xml.files import read_xml
from racekit.inputs.recipes import load_recipe
from racekit.race import Race
from racekit.steps.body import with_bodies
from racekit.steps.cloth import with_cloth
from racekit_common import RacekitError
from reframe.cloth import cloth_freedom, named_cloth
from reframe.human_bones import reframe
from rig import Body, Material, Pose, Skeleton, bone_transforms, deform
from rig.arrays import length
from rig.formats import encode_model
from rig.human import HUMAN, stance_pose
from rig.humanoid import find_humanoid
from tests.support import garments, motions
from tests.support.browser import Viewer, chromium
from tests.support.cloth import delivered_man, hanging_sheet, human_clip, mapped_positions, measure_cloth
from tests.support.packages import write_package
from tests.support.races import write_race
from tests.support.real_data import DATA, GAME, needs_data, rig_file
from tests.support.rigs import make_rig
from tpactool import AssetIndex, MeshPart, has_cloth, kinds, read_cloth, read_meshes
from tpactool.cloth_maps import map_cloth
from tpactool.formats import SIMULATED, ClothCook, ClothMap, MetameshRecord
from tpactool.meshes import metamesh_item, read_stored

RIG = make_rig()
HIPS, CHEST, HEAD = (RIG.skeleton.index(f"mixamorig:{name}") for name in ("Hips", "Spine2", "Head"))


def on(bone, mesh, **changes):
    return replace(mesh, bones=np.full((len(mesh.positions), 1), bone), freedom=None, **changes)


CAPE = on(CHEST, hanging_sheet(top=(0, -0.15, 1.45)))
HAIR = on(HEAD, hanging_sheet(0.1, 0.3, (0, -0.1, 1.75), name="Hair"), material=Material("hair"))
SKIRT = on(HIPS, garments.tube("Skirt", "pelvis", np.linspace(0.45, 1, 7), np.linspace(0.4, 0.21, 7), columns=16))


def dressed(*meshes):
    return Body(RIG.skeleton, (*RIG.meshes, *meshes))


def write(folder, body, text):
    race = write_race(folder, "elf", f'[body]\nmodel = "body.glb"\n{text}')
    (race / "body.glb").write_bytes(encode_model(body, ".glb"))
    return race


def build(folder, body, text):
    return racekit.build_race(write(folder, body, text))


def freedom_of(body, *patterns, springs=None):
    """Of the last mesh."""
    reframed = reframe(body, find_humanoid(body))
    named = [named_cloth(reframed, pattern) for pattern in patterns]
    return cloth_freedom(reframed.body, reframed, named, springs or {})[-len(body.meshes[-1].positions) :]


@pytest.fixture(scope="module", params=["whole", "parts"])
def elf(request, tmp_path_factory):
    text = f'layout = "{request.param}"\ncloth = ["cape", "Skirt", "Hair*"]'
    return build(tmp_path_factory.mktemp("cloth"), dressed(CAPE, SKIRT, HAIR), text)


def test_cloth_is_delivered_whole_with_capsules_of_its_own(elf):
    assert not elf.audit.findings
    index, file = AssetIndex.of_modules([elf.module]), read_cloth_bodies(elf.module)
    items = [item for item in map(index.load, index.of_kind(kinds.METAMESH)) if has_cloth(item)]
    assert {item.name for item in items} <= {"elf_body", "elf_hair_1", "elf_hair_1_covered"}
    bodies = {body.name: body for body in map(read_cloth_body, file.root)}
    for item in items:
        record = MetameshRecord.of(item)
        assert all(item.segment(kinds.CLOTH_COOK, mesh.guid) for mesh in record.meshes if SIMULATED in mesh.flags)
        assert bodies[record.cloth_body].skeleton == "elf_skeleton"
    assert {"l_thigh", "r_calf", "spine2"} <= {capsule.name for capsule in bodies["elf_body"].capsules}
    assert sum(bool(cloth) for _, cloth in delivered_man(elf.module, "elf")[1]) == 3


def test_it_stays_on_and_out_of_the_legs_in_a_walk(elf):
    skeleton, meshes = delivered_man(elf.module, "elf")
    meshes = [(mesh, cloth) for mesh, cloth in meshes if not cloth or mesh.positions[:, 2].min() < 0.5]
    walk = motions.walk(stride=1.5, frames=12)
    moving, stiff = (measure_cloth(skeleton, meshes, walk, 1, simulate) for simulate in (True, False))
    assert moving.pin_drift < 1e-9 and moving.stretch < 0.1 and moving.swing > 0.05
    assert moving.lower_depth < 0.01 < stiff.lower_depth


@pytest.mark.parametrize("elf", ["whole"], indirect=True)
def test_the_page_hangs_it_as_python_does(elf):
    skeleton, meshes = delivered_man(elf.module, "elf")
    racekit.preview_race(elf.module.parents[1])
    with chromium() as browser:
        viewer = Viewer(browser)
        viewer.open(elf.module.with_name("preview.html"))
        viewer.page.uncheck("#human")
        drawn = viewer.vertices()
        assert viewer.errors == []
    stance, scale = stance_pose(skeleton), elf.races[0].weapon_scale
    for mesh, cloth in filter(lambda pair: pair[1], meshes):
        stiff = deform(mesh, bone_transforms(skeleton.rest, stance))
        hung = cloth.draped(stiff, skeleton, stance, 1.0).positions
        gap = min(length(points / scale - hung).max() for points in drawn if len(points) == len(hung))
        assert gap < 0.003 < length(hung - stiff.positions).max()


def test_a_cape_hangs_from_its_top_and_is_freer_further_down():
    freedom = freedom_of(dressed(CAPE), "Cape").reshape(5, 5)
    assert not freedom[0].any() and (np.diff(freedom, axis=0) > 0).all()


def test_a_dress_is_pinned_down_to_the_hips():
    dress = on(HIPS, garments.tube("Dress", "pelvis", np.linspace(0.4, 1.3, 10), np.linspace(0.4, 0.24, 10)))
    assert np.array_equal(freedom_of(dressed(dress), "Dress") > 0, dress.positions[:, 2] < 0.905)


def test_trousers_that_are_named_with_a_skirt_stay_on_the_legs():
    body = RIG.meshes[0]
    shins = body.part((np.abs(body.positions[body.triangles, 2] - 0.5) < 0.35).all(axis=1))
    trousers = replace(shins, name="Trousers", positions=shins.positions + 0.01 * shins.normals, morphs=())
    with pytest.raises(RacekitError, match='"Trousers" has nothing that can move'):
        freedom_of(dressed(SKIRT, trousers), "Skirt", "Trousers")


def test_bones_say_what_moves_and_springs_how_far():
    old = RIG.skeleton
    rest = Pose(np.vstack([old.rest.axes, [np.eye(3)]]), np.vstack([old.rest.positions, [0, -0.15, 1.1]]))
    skeleton = Skeleton.from_pose((*old.names, "Flap"), np.append(old.parents, CHEST), rest)
    is_low = CAPE.positions[:, 2] < 1
    body = Body(skeleton, (*RIG.meshes, replace(CAPE, bones=np.where(is_low, len(old), CHEST)[:, None])))
    for pattern in ("Flap", "Cape"):
        assert np.array_equal(freedom_of(body, pattern) > 0, is_low)
    soft, stiff = (freedom_of(body, "Flap", springs={"Flap": stiffness})[is_low] for stiffness in (0.5, 4))
    assert (soft > 2 * stiff).all()


def test_a_trim_and_an_emblem_of_other_materials_go_with_their_cape(tmp_path):
    is_hem = CAPE.positions[CAPE.triangles, 2].mean(axis=1) < 0.85
    hem = replace(CAPE.part(is_hem), material=Material("gold", (1, 1, 0, 1)))
    emblem = on(CHEST, hanging_sheet(0.1, 0.1, (0, -0.16, 1), side=2), material=Material("blue", (0, 0, 1, 1)))
    built = build(tmp_path, dressed(CAPE.part(~is_hem), hem, emblem), 'cloth = ["Cape*"]')
    ((mesh, shown),) = (pair for pair in delivered_man(built.module, "elf")[1] if pair[1])
    assert not built.audit.findings
    assert mesh.positions[shown.cloth.freedom[shown.cloth.corners[:, 0]] == 0, 2].min() > 1.4
    assert mesh.positions[:, 2].min() < 0.7 and mesh.positions[:, 1].min() < -0.155


@pytest.mark.parametrize(
    ("mesh", "pattern", "says"),
    [
        (CAPE, "Capes", 'matches none of the model.*Did you mean "Cape"'),
        (CAPE, "*Spine2", "stand for the human's"),
        (CAPE, "*", "whole body"),
        (replace(CAPE, positions=CAPE.positions - [0, 0.2, 0]), "Cape", "nothing to pin"),
        (on(HIPS, garments.tube("Belt", "pelvis", [1, 1.1], [0.2, 0.2])), "Belt", "nothing that can move"),
    ],
)
def test_cloth_that_cannot_be_made_is_refused(tmp_path, mesh, pattern, says):
    recipe = load_recipe(write(tmp_path, dressed(mesh), f'keep_meshes = ["{mesh.name}"]\ncloth = ["{pattern}"]'))
    with pytest.raises(RacekitError) as raised:
        with_cloth(with_bodies(Race(recipe.spec()), recipe), recipe)
    assert re.search(says, f"{raised.value.cause} {raised.value.remedy}")


def robes(folder):
    """A package with a robe that is simulated itself, and one that has a proxy."""

    def robe(name, rows):
        mesh = garments.tube(name, "pelvis", np.linspace(0.4, 1, rows), np.linspace(0.33, 0.2, rows), columns=2 * rows)
        mesh = replace(mesh, freedom=np.maximum(0.8 - mesh.positions[:, 2], 0))
        return metamesh_item("Robes", name, [MeshPart(mesh), MeshPart(mesh, lod=1)], len(HUMAN))

    proxy, fine = robe("clo_gown", 7), robe("gown", 13)
    fine = replace(fine, segments=tuple(one for one in fine.segments if one.kind != kinds.CLOTH_COOK))
    for stored in read_stored(fine):
        cloth_map = map_cloth(stored.data, next(read_stored(proxy)).data, ClothCook.of(proxy))
        fine = fine.with_segment(cloth_map.segment(stored.record.guid))
    fine = fine.with_metadata(replace(MetameshRecord.of(fine), cloth_mesh=proxy.guid).build())
    return write_package(folder / "robes.tpac", [robe("robe", 7), fine, proxy])


def test_a_refit_cooks_cloth_again_with_its_proxy_and_map(tmp_path):
    race = write_race(tmp_path, "orc", '[body]\nmodel = "body.glb"')
    wide = np.diag([1.2, 1.3, 1])
    (race / "body.glb").write_bytes(encode_model(Body(RIG.skeleton, (RIG.meshes[0].transformed(wide, 0),)), ".glb"))
    source = robes(tmp_path)
    result = racekit.refit_armour(source, race)
    index = AssetIndex.of_packages(file for file in result.files if file.suffix == ".tpac")
    robe, gown, proxy = (index.load(index.find(kinds.METAMESH, n)) for n in ("orc_robe", "orc_gown", "clo_orc_gown"))
    assert np.ptp(read_meshes(gown)[0].mesh.positions[:, 0]) > 0.68
    for lod in (0, 1):
        (cloth,), (part,) = read_cloth(robe, None, lod), read_meshes(robe, lod)
        assert length(cloth.points[cloth.corners[:, 0]] - part.mesh.positions).max() < 2e-4
        assert read_cloth(gown, proxy, lod)[0]
    mapped = mapped_positions(ClothMap.of(gown), ClothCook.of(proxy))
    assert length(mapped - read_meshes(gown)[0].mesh.positions).max() < 2e-4
    assert gown.dependencies[0].item == MetameshRecord.of(gown).cloth_mesh == proxy.guid
    bodies = read_xml(race / "refitted/orc_cloth_bodies.xml").root
    assert {body.get("name") for body in bodies} == {"orc_robe", "orc_gown"}
    assert [MetameshRecord.of(item).cloth_body for item in (robe, gown, proxy)] == ["orc_robe", *["orc_gown"] * 2]


@needs_data
def test_natives_capsules_are_read_along_its_limbs_and_written_alike():
    element = read_cloth_bodies(GAME / "Modules/Native").root.find("body[@name='human_body']")
    body = read_cloth_body(element)
    calf = body.capsules[0]
    assert length(calf.ends - [HUMAN.position("l_calf"), HUMAN.position("l_foot")]).max() < 0.12
    (written,) = cloth_bodies_root([body])
    assert {(e.tag, *e.keys()) for e in written.iter()} == {(e.tag, *e.keys()) for e in element.iter()}
    assert np.allclose(read_cloth_body(written).capsules[0].ends, calf.ends, atol=1e-3)


@needs_data
@pytest.mark.parametrize(("model", "pattern"), [("kaykit_knight.glb", "*Cape"), ("m2m_sophia_skirt.glb", "Skirt*")])
def test_real_cloth_under_a_run(tmp_path, model, pattern):
    text = f'[body]\nmodel = "{(DATA / "bodies" / model).as_posix()}"\nheight = 1.8\ncloth = ["{pattern}"]'
    built = racekit.build_race(write_race(tmp_path, "elf", text))
    figures = measure_cloth(*delivered_man(built.module, "elf"), human_clip(rig_file("run.fbx")), loops=1)
    assert figures.pin_drift < 1e-9 and figures.stretch < 0.1 and figures.in_lower_legs < 0.01
