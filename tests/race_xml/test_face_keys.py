from random import Random

from lxml.builder import E

from race_xml.face_keys import choose_style, read_face_key, roll_face
from tests.support.face_keys import key


def test_a_key_holds_colours_height_and_four_bits_a_slider():
    found = read_face_key(E.bound(key=key(5, 63, 17, 0xF3), age="40"))
    assert (found.skin_colour, found.hair_colour, found.height, found.sliders[:3]) == (5, 63, 17, (3, 15, 0))
    assert (found.age, found.weight) == (40, 0.5)
    assert read_face_key(E.bound(key=key(5)[:-1])).skin_colour == read_face_key(E.bound(key="x" * 128)).skin_colour == 0


def test_a_roll_covers_the_range_and_stays_in_it():
    face = E.BodyProperty(E.low(key=key(2, 9, 30), age="20"), E.high(key=key(4, 7, 30), age="30"))
    rolls = [roll_face(face, Random(seed)) for seed in range(60)]
    assert {(one.skin_colour, one.height) for one in rolls} == {(2, 30), (3, 30), (4, 30)}
    assert {one.hair_colour for one in rolls} == {7, 8, 9} and all(20 <= one.age <= 30 for one in rolls)
    assert roll_face(E.face(), Random(0)) is None


def test_a_style_has_one_of_the_ranges_tags():
    entries = [E.hair_mesh(E.style_tags(E.style_tag(name=name))) for name in ("Bald", "Long", "Short", "Long")]
    tagged = E.BodyProperty(E.hair_tags(E.hair_tag(name="Long"), E.hair_tag(name="Unknown")))
    for face, places in ((tagged, {1, 3}), (E.BodyProperty(), {0, 1, 2, 3})):
        assert {choose_style(face, "hair", entries, Random(seed)) for seed in range(40)} == places
