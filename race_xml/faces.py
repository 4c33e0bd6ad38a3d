"""A race's own face range, between whose bounds its soldiers are rolled."""

from collections.abc import Iterator
from string import hexdigits

from race_xml.files import Element
from race_xml.skins import OWN_STYLE
from race_xml.spec import Parts, RaceSpec
from race_xml.xslt import Additions, Computed, apply, changed_copy, copy_the_rest, node, template, xsl

HUMAN_FACE = "fighter_empire"


def face_id(race: RaceSpec) -> str:
    return race.new_name("face")


def clone_face(race: RaceSpec) -> Additions:
    """The skins keep the length of each of the human's lists, so every face of a human range is valid."""
    mode, tags = race.id, []
    templates = [copy_the_rest(mode), *_every_colour(mode, bool(race.skin_tones), bool(race.hair_colours))]
    for kind in ("hair", "beard"):
        if any(isinstance(body.meshes, Parts) and kind in body.meshes.styles for body in race.bodies):
            tags.append(node(f"{kind}_tags", node(f"{kind}_tag", name=OWN_STYLE)))
            templates.append(template(f"{kind}_tags", mode))
    clone = changed_copy({"id": face_id(race)}, apply(mode), *tags)
    return Additions([xsl("for-each", clone, select=f"BodyProperty[@id='{HUMAN_FACE}'][1]")], templates)


def _every_colour(mode: str, skin: bool, hair: bool) -> Iterator[Element]:
    """Of a key's hexadecimal digits, the skin's colour is in the 3rd and 4th, and the hair's in the 8th and 9th."""
    masks = {3: 0x3 * skin, 4: 0xF * skin, 8: 0xF * hair, 9: 0xC * hair}
    for bound, fill in (("Min", 0), ("Max", 0xF)) if skin or hair else ():
        digits = []
        for place in range(1, max(masks) + 1):
            mask = masks.get(place, 0)
            filled = "".join(f"{int(digit, 16) & ~mask | fill & mask:X}" for digit in hexdigits)
            digits.append(f"translate(substring(@key, {place}, 1), '{hexdigits}', '{filled}')")
        key = Computed(f"concat({', '.join(digits)}, substring(@key, {len(digits) + 1}))")
        yield template(f"BodyProperties{bound}", mode, changed_copy({"key": key}))
