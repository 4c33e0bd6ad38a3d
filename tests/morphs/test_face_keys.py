import numpy as np
import pytest

from morphs.face.expressions import EXPRESSIONS
from morphs.face.shape_keys import RECIPES
from morphs.names import FACE_CHANNELS
from racekit_common.errors import RacekitError
from rig.arrays import UP, length, smoothstep
from tests.support.faces import frame, preset_head, source_of


@pytest.fixture(scope="module")
def head():
    return preset_head("orc")


@pytest.fixture(scope="module")
def lift(head):
    """A shape that raises the skin around the eyes by 8 mm, and leaves the eyeballs behind."""
    eyes = head.positions[head.of_mesh("eyes")].mean(axis=0)
    return 0.008 * (smoothstep(0.1, 0.07, length(head.positions - eyes)) * head.of_mesh("head"))[:, None] * UP


def test_the_tables_name_real_channels():
    assert len(set(FACE_CHANNELS)) == 101
    assert [FACE_CHANNELS[n] for n in (14, 51, 59, 71)] == ["eye_depth", "hide_ears", "eyebump", "jaw_drop"]
    assert RECIPES.keys() | EXPRESSIONS.keys() <= set(FACE_CHANNELS)


@pytest.mark.parametrize(
    ("key", "channel"),
    [
        ("jawOpen", "jaw_drop"),
        ("blendShape1.eyeBlink_L", "close_left_eye"),
        ("Face.M_F00_000_Fcl_EYE_Close_R", "close_right_eye"),
        ("vrc.v_oh", "sip"),
        ("char_fbx:blendShape1.vrc_v_oh", "sip"),
        ("viseme_aa", "jaw_drop"),
        ("Joy", "laugh"),
        ("まばたき", "close_eyes"),
        ("Wrinkle Nose", "wrinkle_nose"),
    ],
)
def test_keys_are_known_by_name(head, lift, key, channel):
    channels = head.with_keys({key: lift, "Belly": lift}).channels(proportions=False)
    assert source_of(channels, channel) == f'shape key "{key}"'
    assert np.allclose(frame(channels, channel), lift, atol=1e-4)
    assert channels.unused_keys == ("Belly",)


def test_halves_are_added_and_an_empty_key_gives_way(head, lift):
    channels = head.with_keys({"eyeBlinkLeft": lift, "eyeBlinkRight": lift / 2, "jawOpen": 0 * lift}).channels()
    assert np.allclose(frame(channels, "close_eyes"), 1.5 * lift, atol=1e-4)
    assert (source_of(channels, "jaw_drop"), channels.unused_keys) == ("jaw bone", ("jawOpen",))


def test_the_recipe_wins_and_eyeballs_follow_a_slider(head, lift):
    channels = head.with_keys({"eye_depth": -lift, "Mine": lift}).channels(shape_keys={"Eye depth": "mine"})
    assert (source_of(channels, "eye_depth"), channels.unused_keys) == ('shape key "Mine"', ("eye_depth",))
    assert channels.key_ranges["eye_depth"] == (-1, 1)
    assert np.allclose(frame(channels, "eye_depth")[head.of_mesh("eyes")], 0.008 * UP, atol=0.001)


def test_101_keys_are_the_channels_in_order(head, lift):
    channels = head.with_keys({f"shape{n}": lift * (n in (1, 59, 99)) for n in range(101)}).channels()
    assert [n for n, source in enumerate(channels.sources) if source == f'shape key "shape{n}"'] == [1, 59, 99]
    assert (channels.key_ranges["face_width"], channels.key_ranges["eyebump"]) == ((-0.75, 0.75), (0, 0))
    assert channels.unused_keys == ()
    assert "eyebump" in channels.notes[0]


def test_101_keys_with_arkit_names_go_by_name(head, lift):
    stems = ("eyeBlink", "eyeWide", "browDown", "mouthSmile", "noseSneer")
    names = [stem + side for stem in stems for side in ("Left", "Right")] + [f"other{n}" for n in range(91)]
    channels = head.with_keys(dict.fromkeys(names, lift)).channels()
    assert source_of(channels, "close_right_eye") == 'shape key "eyeBlinkRight"'
    assert len(channels.unused_keys) == 91


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"jaw_drip": "Mine"}, 'Did you mean "jaw_drop"'),
        ({"jaw_drop": "Mien"}, 'Did you mean "Mine"'),
        ({"jaw_drop": "xyz"}, "Its keys are: Mine, Empty"),
        ({"jaw_drop": "Empty"}, "does not move the head"),
        ({"eyebump": "Mine"}, "must stay as modelled"),
    ],
)
def test_a_bad_map_is_explained(head, lift, chosen, message):
    with pytest.raises(RacekitError, match=message):
        head.with_keys({"Mine": lift, "Empty": 0 * lift}).channels(shape_keys=chosen)
