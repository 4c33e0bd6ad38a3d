"""A people's women and children. Knobs describe its grown man, and `sex` and `age` say who is made from him."""

from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from blobber.knobs import GROWN, FaceKnobs, Knobs

Kind = Literal["man", "woman", "child"]
Table = TypeVar("Table", bound=Struct)
Face = TypeVar("Face", bound=FaceKnobs)
_CHILDS_AGE = 8
_LINES = 0.25  # how much of a man's gauntness a woman or a child has

# What each knob is multiplied by. A child's are those at _CHILDS_AGE.
_WOMAN = {
    "height": 0.94,
    "legs": 1.02,
    "arms": 0.97,
    "trunk": 0.95,
    "neck": 0.75,
    "shoulders": 0.95,
    "girth": 0.88,
    "arm_girth": 0.78,
    "leg_girth": 0.94,
    "neck_girth": 0.8,
    "muscle": 0.35,
    "belly": 0.55,
    "hunch": 0.8,
    "hands": 0.86,
    "feet": 0.88,
    "stance": 0.6,
    "warts": 0.5,
    "spike_length": 0.7,
}
_WOMANS_FACE = {
    "width": 0.97,
    "brow": 0.5,
    "scowl": 0.6,
    "eyes": 1.07,
    "nose": 0.8,
    "nose_width": 0.75,
    "mouth": 1.0,
    "lips": 1.15,
    "jaw": 0.66,
    "underbite": 0.5,
    "ears": 0.88,
}
_WOMANS_HEAD = {"size": 1.0, "tusks": 0.5, "horns": 0.6}
_CHILD = {
    "height": 0.7,
    "legs": 0.83,
    "arms": 0.82,
    "trunk": 0.88,
    "neck": 0.55,
    "shoulders": 0.9,
    "girth": 0.84,
    "arm_girth": 0.8,
    "leg_girth": 0.86,
    "neck_girth": 0.84,
    "muscle": 0.05,
    "belly": 0.6,
    "hunch": 0.55,
    "hands": 0.88,
    "feet": 0.92,
    "stance": 0.6,
    "warts": 0.2,
    "claws": 0.5,
    "spike_length": 0.4,
}
_CHILDS_FACE = {
    "skull": 1.12,
    "brow": 0.35,
    "scowl": 0.3,
    "eyes": 1.12,
    "nose": 0.55,
    "nose_width": 0.72,
    "mouth": 0.88,
    "jaw": 0.68,
    "underbite": 0.3,
    "lids": 0.8,
    "width": 1.05,
    "cheeks": 0.85,
}
_CHILDS_HEAD = {"tusks": 0.25, "horns": 0.3, "fangs": 0.5}


def relative(knobs: Knobs, kind: Kind) -> Knobs | None:
    """The knobs of a people's man, woman or child. The "man" is the body as the knobs give it."""
    if kind == "man":
        return knobs
    if not knobs.has_legs:
        return None
    return replace(knobs, sex="female") if kind == "woman" else replace(knobs, age=min(knobs.age, _CHILDS_AGE))


def as_sculpted(knobs: Knobs) -> Knobs:
    """With sex and age worked into the other knobs."""
    if not knobs.has_legs or (knobs.sex == "male" and not knobs.youth):
        return knobs
    if knobs.sex == "female":
        knobs = _changed(knobs, _WOMAN, _WOMANS_FACE, _WOMANS_HEAD, max(1 - knobs.youth, 0))
    childs_head = _CHILDS_HEAD | {"size": 1.34 / knobs.head.size**0.5}  # A head that is large already gains less.
    knobs = _changed(knobs, _CHILD, _CHILDS_FACE, childs_head, knobs.youth * GROWN / (GROWN - _CHILDS_AGE))
    head, clothes, styles = knobs.head, knobs.clothes, knobs.styles
    has_hair = bool(head.hair or head.mane or styles.hair)
    if knobs.sex == "female":
        offered = (styles.women or ("long",)) if has_hair else ()
        clothes = replace(clothes, colour=clothes.dress, skirt=max(clothes.skirt, 0.62))
    else:
        offered = styles.children or (("crop",) if has_hair else ())
    head = replace(head, beard=0, mane=0, hair=0.65 * bool(offered), hair_style=offered[0] if offered else "crop")
    clothes = replace(clothes, shirt=True, sleeves=max(clothes.sleeves, 0.25), trousers=max(clothes.trousers, 0.45))
    if knobs.youth:
        clothes = replace(clothes, colour=clothes.smock, skirt=0.42, sleeves=max(clothes.sleeves, 0.45), trousers=1)
    return replace(knobs, head=head, clothes=clothes, loincloth=False, styles=replace(styles, hair=offered, beards=()))


def _changed(
    knobs: Knobs, body: dict[str, float], face: dict[str, float], head: dict[str, float], share: float
) -> Knobs:
    def scaled(table: Table, factors: dict[str, float]) -> Table:
        return replace(table, **{key: getattr(table, key) * factor**share for key, factor in factors.items()})

    def softened(table: Face) -> Face:
        return replace(table, soft=1 - (1 - table.soft) * _LINES**share)

    faces = tuple(softened(scaled(other, face)) for other in knobs.faces)
    return replace(scaled(knobs, body), head=softened(scaled(knobs.head, face | head)), faces=faces)
