"""The preview page in a browser. These look at what is drawn."""

import numpy as np
import pytest
from lxml import etree

import racekit
from morphs.names import FACE_CHANNELS
from race_xml.game import open_game
from rig.body import Body
from rig.skinning import skin
from tests.support.browser import Viewer, chromium, coloured
from tests.support.pages import HOP, NAME, write_horde
from tpactool import kinds
from tpactool.animations import read_clip
from tpactool.bodies import read_body
from tpactool.index import AssetIndex
from tpactool.skeletons import read_skeleton


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield Viewer(browser)


@pytest.fixture(scope="module")
def horde(browser, tmp_path_factory):
    """Grum's page, after his guard was given an upgrade that names nobody."""
    game, grum = write_horde(tmp_path_factory.mktemp("viewer"))
    module = racekit.build_race(grum, game=game).module
    troops = etree.parse(module / "ModuleData/troops.xml")
    etree.SubElement(troops.find("*[@id='grum_guard']/upgrade_targets"), "upgrade_target", id="NPCCharacter.nobody")
    troops.write(module / "ModuleData/troops.xml")
    racekit.preview_race(grum, game=game, clips=["hop", "stroll"])
    return module, AssetIndex.of_modules([open_game(game).native.folder, module])


@pytest.fixture
def viewer(browser, horde):
    browser.open(horde[0].with_name("preview_grum.html"))
    browser.page.uncheck("#human")
    yield browser
    assert browser.errors == []
    assert [url for url in browser.requests if not url.startswith(("file:", "data:"))] == []


def man_of(module):
    return etree.parse(module / "ModuleData/skins.xml").find("race[@id='grum']/skin")


def height_of(viewer):
    return np.ptp(np.concatenate(viewer.vertices())[:, 2])


def play(viewer, clip, frame):
    viewer.page.select_option("#playing", label=clip)
    viewer.page.fill("#frame", str(frame))


def test_a_frames_vertices_are_pythons_within_a_millimetre(viewer, horde):
    module, index = horde
    skeleton, man = read_skeleton(index.load(index.find(kinds.SKELETON, "grum_skeleton"))), man_of(module)
    body = read_body(index, skeleton, [man.get("body_meta_mesh")])
    pose = read_clip(index.load(index.find(kinds.CLIP, "stroll")), skeleton).poses(skeleton)[7]
    for row in man.iter("bone_scale"):  # The made-up game scales only the pelvis, along its Y.
        pose.axes[0, :, 1] *= (float(row.get("key_min")) + float(row.get("key_max"))) / 2
    weights = Body(skeleton, body.meshes[:1]).weights
    expected = skin(body.meshes[0].positions, weights, skeleton.rest, pose) * float(man.get("min_scale")) / 1.07
    assert np.abs(viewer.vertices()[0] - expected).max() > 0.2
    play(viewer, "stroll", 7)
    assert np.linalg.norm(viewer.vertices()[0] - expected, axis=1).max() < 0.001


def test_the_timeline_starts_steps_and_stops_and_an_idle_page_draws_nothing(viewer):
    page = viewer.page
    viewer.settle()
    assert viewer.draws_in_ten_frames() == 0 and not page.is_visible("#play")
    page.select_option("#playing", label="stroll")
    assert viewer.draws_in_ten_frames() > 0
    page.fill("#frame", "12")
    twelfth = viewer.vertices()[0]
    page.focus("#view")
    page.keyboard.press(".")
    assert not np.allclose(viewer.vertices()[0], twelfth) and page.text_content("#clock").startswith("13 /")
    page.keyboard.press(",")
    assert np.allclose(viewer.vertices()[0], twelfth) and viewer.draws_in_ten_frames() == 0
    first_shown = """async () => {
        playing.selectedIndex = 1;
        playing.onchange();
        await new Promise(requestAnimationFrame);
        return clock.value;
    }"""
    page.uncheck("#loop")
    assert page.evaluate(first_shown).startswith("0 /")
    page.wait_for_selector("#play:text('Play')")
    assert page.input_value("#frame") == page.get_attribute("#frame", "max")


def test_feet_in_the_air_have_a_figure_and_leave_their_shadow(viewer, horde):
    def gap():
        pixels = viewer.pixels()
        shadow = np.argwhere((np.abs(pixels - [160, 165, 176]) < 7).all(axis=2))
        return shadow[:, 0].max() - np.argwhere(coloured(pixels, "red"))[:, 0].max()

    viewer.page.click("#parts >> text=Feet")
    planted = gap()
    assert viewer.page.text_content("#contact") == "Left sole on the floor · Right sole on the floor"
    play(viewer, "hop", 1)
    assert gap() > planted + 30
    centimetres = round(100 * HOP * float(man_of(horde[0]).get("min_scale")) / 1.07)
    assert f"Left sole {centimetres} cm up" in viewer.page.text_content("#contact")


def test_the_mouse_turns_pans_and_zooms_toward_the_pointer(viewer):
    mouse, start = viewer.page.mouse, viewer.where("red")
    crown = start[start[:, 1].argmin()]
    mouse.move(*crown.tolist())
    mouse.wheel(0, -300)
    viewer.page.wait_for_function("async () => !(await import('viewer/stage.js')).stage.framed")
    near = viewer.where("red")
    assert len(near) > 1.3 * len(start) and abs(near[:, 1].min() - crown[1]) < 5
    for button, moves in (("right", True), ("left", False)):
        viewer.page.click("#reset")
        assert np.array_equal(viewer.where("red"), start)
        mouse.move(100, 200)
        mouse.down(button=button)
        mouse.move(100 + (40 if moves else 270), 200)
        mouse.up(button=button)
        after = viewer.where("red")
        assert (abs(after[:, 0].mean() - start[:, 0].mean() - 40) < 4) == moves
        assert (np.ptp(after[:, 0]) < 0.6 * np.ptp(start[:, 0])) != moves


def test_keys_alone_move_the_camera(viewer):
    start = viewer.where("red")
    viewer.page.focus("#view")
    for key, holds in (
        ("Shift+ArrowRight", lambda now: now[:, 0].mean() > start[:, 0].mean() + 20),
        ("ArrowLeft", lambda now: np.ptp(now[:, 0]) < np.ptp(start[:, 0]) - 5),
        ("-", lambda now: len(now) < 0.8 * len(start)),
        ("3", lambda now: np.ptp(now[:, 0]) < 0.5 * np.ptp(start[:, 0])),
    ):
        viewer.page.keyboard.press("Home")
        viewer.page.keyboard.press(key)
        assert holds(viewer.where("red")), key


def test_a_narrow_window_keeps_the_model_in_sight_and_takes_a_pinch(viewer, horde):
    page = viewer.open(horde[0].with_name("preview_grum.html"), 360, 640)
    play(viewer, "stroll", 0)
    page.locator("#human").scroll_into_view_if_needed()
    for part in ("#view", "#loop", "#reset", "#clock", "#tab-help"):
        box = page.locator(part).bounding_box()
        assert box["y"] >= 0 and box["x"] + box["width"] <= 360 and box["y"] + box["height"] <= 640, part
    before, touch = len(viewer.where("red")), page.context.new_cdp_session(page)
    for kind, spread in (("touchStart", 30), ("touchMove", 40), ("touchMove", 55), ("touchEnd", 0)):
        points = [{"x": 200 + side * spread, "y": 170, "id": side + 1} for side in (-1, 1) if spread]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert 1000 < 1.5 * before < len(viewer.where("red"))


def test_each_sex_and_age_has_its_own_size(viewer):
    man = height_of(viewer)
    assert man == pytest.approx(3, abs=0.01)
    for label, scale in (("Woman", 1.06), ("Girl, child", 0.64)):
        viewer.choose(label)
        assert height_of(viewer) == pytest.approx(man * scale / 1.07, abs=0.005)


def test_a_textured_helmet_hides_the_head_and_the_sword_is_in_the_hand(viewer, horde):
    bare = viewer.vertices()
    viewer.choose("⚠ Guard, battle 1")
    *dressed, sword = viewer.vertices()
    assert len(bare[1]) not in map(len, dressed) and len(viewer.where("green")) > 100
    hands = next(mesh for mesh in dressed if len(mesh) == len(bare[-2]))
    assert np.linalg.norm(hands[hands[:, 0] > 0, None] - sword, axis=-1).min() < 0.1
    viewer.page.click("#parts >> text=Head")
    pixels = viewer.pixels()
    assert coloured(pixels, "blue").sum() > 1000 < (pixels.max(axis=2) < 20).sum()
    viewer.page.uncheck("#worn >> text=Helm")
    assert len(viewer.where("blue")) == 0 and len(bare[1]) in map(len, viewer.vertices())


def test_sliders_have_the_shipped_range_and_act_together(viewer, horde):
    module, index = horde
    man, page = man_of(module), viewer.page
    (head, *_) = read_body(
        index, read_skeleton(index.load(index.find(kinds.SKELETON, "grum_skeleton"))), [man.get("face_meta_mesh")]
    ).meshes
    middle, expected = viewer.vertices()[1], 0
    page.click("#tab-looks")
    page.click("#looks summary")
    for key in man.xpath("deform_keys/*[@id='face_width' or @id='face_ratio']"):
        page.get_by_label(key.get("name") or key.get("id"), exact=True).fill("1")
        half = (float(key.get("key_max")) - float(key.get("key_min"))) / 2
        expected += half * head.morphs[FACE_CHANNELS.index(key.get("id"))].offsets * float(man.get("min_scale")) / 1.07
    moved = np.linalg.norm(viewer.vertices()[1] - middle, axis=1)
    assert moved.max() > 0.003 and np.allclose(moved, np.linalg.norm(expected, axis=1), atol=3e-4)


def test_a_capsule_is_found_by_its_name_and_named_when_pointed_at(viewer):
    page = viewer.page
    page.click("#tab-bones")
    page.check("text=Hit capsules")
    plain, body = viewer.pixels(), viewer.where("red")
    page.select_option("#bone-list", label="l_calf")
    chosen = viewer.pixels()
    x, y = np.median(np.argwhere((chosen[..., 1] - plain[..., 1] > 70) & (chosen[..., 2] < 40)), axis=0)[::-1]
    assert x > body[:, 0].mean() and y > np.percentile(body[:, 1], 80)
    page.select_option("#bone-list", label="head")
    page.mouse.click(x, y)
    assert page.text_content("#bone-about").startswith("l_calf is bone 2")


def test_a_finding_leads_to_its_subject_and_stands_beside_it(viewer):
    page = viewer.page
    assert "nobody" not in page.inner_text("#people")
    page.click("#tab-audit")
    page.locator("#audit .finding", has_text="nobody").get_by_role("button").click()
    assert "nobody" in page.inner_text("#people") and len(viewer.where("blue")) > 20


def test_each_race_of_a_module_has_its_page_with_only_the_controls_that_act(viewer):
    page = viewer.page
    assert page.text_content("h1") == NAME
    page.click("#races >> text=Elf")
    page.wait_for_selector("h1:text('Elf')")
    page.uncheck("#human")
    assert height_of(viewer) == pytest.approx(1.811 * 0.8 / 1.07, abs=0.03) and len(viewer.where("red")) == 0
    assert "Helm" not in page.text_content("#subjects") and "capsules" not in page.text_content("#layers")
    assert page.locator("#looks details").count() == 0
