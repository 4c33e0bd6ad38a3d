"""The little of Native's files that a race's stylesheets need, for reading a module when no game is at hand."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from audit import Scope
from morphs import FACE_CHANNELS, KEY_RANGES
from race_xml import (
    ACTION_SETS,
    MONSTER_SUFFIXES,
    MONSTERS,
    SKINS,
    Document,
    Element,
    Module,
    load_document,
    name_from_id,
    node,
    serialise,
)
from rig.human import HUMAN_SCALE

# The male's name, the female's, their maturity and their min_scale.
_AGES = (
    ("man", "woman", "adult", (HUMAN_SCALE, 1.06)),
    ("kid_2_male", "kid_2_female", "teenager", (0.94, 0.93)),
    ("kid_1_male", "kid_1_female", "tween", (0.78, 0.78)),
    ("kid_3_male", "kid_3_female", "child", (0.64, 0.64)),
    ("toddler_male", "toddler_female", "toddler", (0.52, 0.52)),
)
_LIST_LENGTHS = {"hair": (29, 22), "beard": (42, 1), "eyebrow": (10, 5)}
_PARTS = {"body_meta_mesh": "body", "legs_mesh": "feet", "hands_mesh": "hands", "face_meta_mesh": "head"}


def outlined_document(scope: Scope, xml_id: str, game_type: str | None = None) -> Document:
    """The merged document. With no game, its stylesheets work on an outline of Native's file."""
    steps = scope.entries(xml_id, game_type)
    if scope.game or not any(step.stylesheet for step in steps):
        return scope.document(xml_id, game_type)
    with TemporaryDirectory(prefix="racekit-") as folder:
        file = Path(folder, "outline.xml")
        file.write_bytes(serialise(outline(xml_id)))
        step = replace(steps[0], module="Native", file=file, stylesheet=None, game_types=())
        native = Module("Native", file.parent, entries=(step,))
        return load_document(None, [native, *scope.order], xml_id, game_type or "Campaign")


def outline(xml_id: str) -> Element:
    if xml_id == SKINS:
        skins = (_skin(row[sex], sex, row[2], row[3][sex]) for row in _AGES for sex in (0, 1))  # type: ignore[arg-type]
        return node("skins", node("race", *skins, id="human"))
    if xml_id == MONSTERS:
        variants = (node("Monster", id=f"human{end}", base_monster="human") for end in MONSTER_SUFFIXES[1:])
        return node("Monsters", node("Monster", node("Flags"), id="human", action_set="as_human_warrior"), *variants)
    if xml_id == ACTION_SETS:
        return node("action_sets", node("action_set", id="as_human_warrior", skeleton="human_skeleton"))
    return node(xml_id, node("none"))


def _skin(name: str, sex: int, maturity: str, scale: float) -> Element:
    def key(id: str, low: float, high: float) -> Element:
        time, name = str(FACE_CHANNELS.index(id)), name_from_id(id)
        group = "-1" if low == 0 else ""
        return node(
            "deform_key", id=id, name=name, key_time_point=time, key_min=str(low), key_max=str(high), group_id=group
        )

    def styles(kind: str) -> Element:
        named = (node(f"{kind}_mesh", name=f"{kind}_{place}") for place in range(1, _LIST_LENGTHS[kind][sex]))
        bare = [node(f"{kind}_mesh")]
        return node(f"{kind}_meshes", *([*named, *bare] if kind == "eyebrow" else [*bare, *named]))

    return node(
        "skin",
        node("deform_keys", *(key(id, *limits) for id, limits in KEY_RANGES.items())),
        *map(styles, _LIST_LENGTHS),
        *(node(f"{kind}_color_gradient_points") for kind in ("skin", "hair")),
        name=name,
        gender=str(sex),
        mesh_maturity_type=maturity,
        min_scale=str(scale),
        **{slot: f"{part}_{'female' if sex else 'male'}_a" for slot, part in _PARTS.items()},
    )
