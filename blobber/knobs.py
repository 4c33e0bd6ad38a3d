"""The knobs of a generated body. A knob that is a factor is 1 on a man."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

FORMAT = 1
"""The newest `body.toml` that this release reads."""
GROWN = 18
"""The age from which a body is an adult's."""

HairStyle = Literal["crop", "swept", "shaggy", "long", "tail", "bun", "braids", "topknot", "crest", "mane", "tonsure"]
BeardStyle = Literal["short", "full", "forked", "braided", "goatee", "whiskers", "moustache"]


def _knob(low: float, high: float, meaning: str) -> Meta:
    return Meta(ge=low, le=high, description=meaning)


def _says(meaning: str) -> Meta:
    return Meta(description=meaning)


def _colour(meaning: str) -> Meta:
    return Meta(pattern=r"^#[0-9a-fA-F]{6}\Z", description=meaning)


Profile = Annotated[
    tuple[Annotated[float, Meta(ge=0.02, le=1.5)], ...],
    Meta(min_length=2, max_length=32, description="shares of the radius at even steps, from the rear to the front"),
]


class FaceKnobs(Struct, frozen=True):
    """The knobs in which one head of a race may differ from the next."""

    width: Annotated[float, _knob(0.8, 1.35, "of the whole head")] = 1.0
    skull: Annotated[float, _knob(0.5, 1.25, "height of the forehead and crown")] = 1.0
    brow: Annotated[float, _knob(0.5, 2.5, "weight of the brow ridge")] = 1.0
    scowl: Annotated[float, _knob(0, 1, "knits the brows and turns the mouth down")] = 0.1
    eyes: Annotated[float, _knob(0.7, 1.5, "size")] = 1.0
    lids: Annotated[float, _knob(0, 1, "how far the upper lids come down")] = 0.0
    soft: Annotated[float, _knob(0, 1, "0 is gaunt and lined, 1 smooth and young")] = 0.0
    cheeks: Annotated[float, _knob(0.5, 1.8, "size of the cheekbones")] = 1.0
    nose: Annotated[float, _knob(0, 2.5, "how far it stands out")] = 1.0
    nose_width: Annotated[float, _knob(0.6, 2.2, "across the nostrils")] = 1.0
    snout: Annotated[float, _knob(0, 1, "draws both jaws forward")] = 0.0
    mouth: Annotated[float, _knob(0.7, 2, "width")] = 1.0
    lips: Annotated[float, _knob(0.4, 2, "thickness")] = 1.0
    jaw: Annotated[float, _knob(0.7, 1.8, "width and weight")] = 1.0
    underbite: Annotated[float, _knob(0, 1, "juts the lower jaw")] = 0.0
    ears: Annotated[float, _knob(0.3, 1.8, "size")] = 1.0
    ear_point: Annotated[float, _knob(0, 2, "length of the ears' points")] = 0.0
    ear_flare: Annotated[float, _knob(0, 1, "0 lays the ears back, 1 sticks them out")] = 0.15


class HeadKnobs(FaceKnobs, frozen=True):
    size: Annotated[float, _knob(0.8, 1.8, "against the body")] = 1.0
    seat: Annotated[float, _knob(0, 1, "how far it sits down over the neck, whose joints stay")] = 0.0
    fangs: Annotated[float, _knob(0, 1, "0 is blunt teeth, 1 long and sharp")] = 0.0
    tusks: Annotated[float, _knob(0, 2, "length; 0 is none")] = 0.0
    horns: Annotated[float, _knob(0, 2, "length; 0 is none")] = 0.0
    hair: Annotated[float, _knob(0, 1, "length; 0 is bald")] = 0.0
    hair_style: Annotated[HairStyle, _says("of the hair that is worn")] = "swept"
    mane: Annotated[float, _knob(0, 1, "length of the locks on a bald crown; 0 is none")] = 0.0
    beard: Annotated[float, _knob(0, 1, "length; 0 is none")] = 0.0
    beard_style: Annotated[BeardStyle, _says("of the beard that is worn")] = "full"
    welded: Annotated[bool, _says("part of the body, not a file of its own")] = False


class Coat(Struct, frozen=True):
    pattern: Annotated[Literal["skin", "hide", "scales", "meat"], _says("of the grain")] = "skin"
    grain: Annotated[float, _knob(0.4, 3, "its size, which also goes with the square root of the height")] = 1.0
    mottle: Annotated[float, _knob(0, 1, "strength of the blotches and the dark back")] = 0.15
    colour: Annotated[str, _colour("of most of the skin")] = "#bd9075"
    back: Annotated[str, _colour("of the back and the blotches")] = "#96684f"
    belly: Annotated[str, _colour("of the belly, throat and palms")] = "#c99f85"
    flush: Annotated[str, _colour("of the lips, nose, ears and knuckles")] = "#a8655a"
    eyes: Annotated[str, _colour("of the iris")] = "#4d6472"
    hair: Annotated[str, _colour("of hair, brows and beard")] = "#3b2a1e"
    cloth: Annotated[str, _colour("of the loincloth")] = "#6e5a41"


class Styles(Struct, frozen=True):
    """What a race's people may wear in place of the hair and beard of [head]."""

    hair: Annotated[tuple[HairStyle, ...], _says("for men, from those of hair_style")] = ()
    beards: Annotated[tuple[BeardStyle, ...], _says("from those of beard_style")] = ()
    women: Annotated[tuple[HairStyle, ...], _says("for women and girls, who wear the first")] = ()
    children: Annotated[tuple[HairStyle, ...], _says("for boys, who wear the first")] = ()


class Clothes(Struct, frozen=True):
    """A man's. Women and children wear at least a shirt, a skirt and trousers."""

    shirt: Annotated[bool, _says("from the collar to the belt")] = False
    sleeves: Annotated[float, _knob(0, 1, "length; 1 reaches the wrist")] = 0.0
    skirt: Annotated[float, _knob(0, 1, "length below the belt; 0 is none, 1 reaches the ankle")] = 0.0
    trousers: Annotated[float, _knob(0, 1, "length; 0 is none, 1 reaches the ankle")] = 0.0
    boots: Annotated[float, _knob(0, 1, "height; 0 is none, 1 reaches the knee")] = 0.0
    stuff: Annotated[Literal["plain", "embroidered", "quilted", "hide"], _says("of the shirt and skirt")] = "plain"
    colour: Annotated[str, _colour("of a man's shirt and skirt")] = "#a89c82"
    dress: Annotated[str, _colour("of a woman's")] = "#6d4a3c"
    smock: Annotated[str, _colour("of a child's")] = "#8a7c5c"
    trim: Annotated[str, _colour("of their borders")] = "#54402f"
    hose: Annotated[str, _colour("of the trousers")] = "#4d4438"
    leather: Annotated[str, _colour("of the boots and belt")] = "#4a3424"


class Tail(Struct, frozen=True):
    length: Annotated[float, _knob(0, 0.9, "as a share of the height; 0 is none")] = 0.0
    radius: Annotated[float, _knob(0.01, 0.05, "as a share of the height")] = 0.04
    profile: Profile = (0.06, 0.25, 0.45, 0.7, 1.0)


Opening = Annotated[float, Meta(ge=0, le=60)]


class Serpent(Struct, frozen=True):
    """For the serpent plan, which of the other knobs takes only height, spikes, detail, seed and coat."""

    length: Annotated[float, _knob(2.2, 6, "of the whole body, as a multiple of the height")] = 2.3
    radius: Annotated[float, _knob(0.04, 0.13, "as a share of the height")] = 0.09
    profile: Profile = (0.08, 0.66, 0.9, 1.0, 1.0, 0.95, 0.8, 0.68)
    waves: Annotated[float, _knob(0, 1, "how far the tail winds at rest; a hit capsule is straight")] = 0.1
    heads: Annotated[int, _knob(0, 5, "how many")] = 1
    skull: Annotated[float, _knob(0.7, 1.5, "width and height of each skull")] = 1.0
    snout: Annotated[float, _knob(0.6, 1.6, "length of each snout")] = 1.0
    openings: Annotated[
        tuple[Opening, ...],
        Meta(min_length=1, max_length=5, description="of each jaw at rest, 0 to 60 degrees; the last serves the rest"),
    ] = (12.0,)


class Knobs(Struct, frozen=True):
    plan: Annotated[Literal["biped", "four_armed", "sack", "serpent"], _says("of the body")] = "biped"
    sex: Annotated[Literal["male", "female"], _says("the other knobs describe the man of the same people")] = "male"
    age: Annotated[int, _knob(4, 100, f"in a human's years; from {GROWN} on, all are alike")] = 30
    height: Annotated[float, _knob(0.5, 5, "metres from sole to crown, of a grown man")] = 1.811
    legs: Annotated[float, _knob(0.55, 1.25, "length")] = 1.0
    arms: Annotated[float, _knob(0.7, 1.5, "length")] = 1.0
    trunk: Annotated[float, _knob(0.8, 1.3, "length")] = 1.0
    neck: Annotated[float, _knob(0.5, 1.6, "length")] = 1.0
    shoulders: Annotated[float, _knob(0.8, 1.4, "width of the chest, beyond its girth")] = 1.0
    girth: Annotated[float, _knob(0.75, 1.7, "of the trunk")] = 1.0
    arm_girth: Annotated[float, _knob(0.7, 2.1, "of the arms")] = 1.0
    leg_girth: Annotated[float, _knob(0.7, 1.8, "of the legs")] = 1.0
    neck_girth: Annotated[float, _knob(0.75, 1.9, "of the neck")] = 1.0
    muscle: Annotated[float, _knob(0, 1, "bulk and sharpness of the muscles")] = 0.4
    belly: Annotated[float, _knob(0, 1.5, "size of the paunch")] = 0.0
    hunch: Annotated[float, _knob(-10, 50, "degrees that the chest leans forward")] = 0.0
    slope: Annotated[float, _knob(0, 25, "degrees that the shoulders fall from level")] = 14.0
    crouch: Annotated[float, _knob(0, 45, "degrees of bend in the knees")] = 0.0
    stance: Annotated[float, _knob(-3, 8, "degrees that the legs stand wider than a man's")] = 0.0
    arm_drop: Annotated[float, _knob(-10, 20, "degrees that the arms hang lower than a man's")] = 0.0
    hands: Annotated[float, _knob(0.8, 2, "size")] = 1.0
    feet: Annotated[float, _knob(0.8, 1.7, "size")] = 1.0
    fingers: Annotated[int, _knob(3, 5, "on a hand, with the thumb")] = 5
    toes: Annotated[int, _knob(2, 5, "on a foot")] = 5
    claws: Annotated[float, _knob(0, 2, "length; 0 is flat nails")] = 0.0
    spikes: Annotated[int, _knob(0, 80, "how many, on the back and arms")] = 0
    spike_length: Annotated[float, _knob(0.3, 2, "of the longest")] = 1.0
    warts: Annotated[float, _knob(0, 1, "stony lumps on the back and arms")] = 0.0
    wraps: Annotated[bool, _says("straps of hide about bare forearms and shins")] = False
    loincloth: Annotated[bool, _says("a belt and a hide about the hips")] = True
    extra_bones: Annotated[bool, _says("a neck, toes and fingers, beyond the contract's 19")] = True
    detail: Annotated[float, _knob(0.3, 4, "1 is under 6,000 triangles; below 0.6 is a quick draft")] = 1.0
    seed: Annotated[int, _knob(0, 1_000_000, "for blotches, warts and spikes")] = 0
    head: HeadKnobs = HeadKnobs()
    faces: tuple[FaceKnobs, ...] = ()  # the race's other heads
    coat: Coat = Coat()
    styles: Styles = Styles()
    clothes: Clothes = Clothes()
    tail: Tail = Tail()
    serpent: Serpent = Serpent()

    @property
    def has_legs(self) -> bool:
        return self.plan in ("biped", "four_armed")

    @property
    def youth(self) -> float:
        """0 when grown, and 1 at birth."""
        return max(1 - self.age / GROWN, 0)

    @property
    def womanhood(self) -> float:
        """1 for a grown woman, and 0 for a man or a child."""
        return float(self.sex == "female" and not self.youth)
