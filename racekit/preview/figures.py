"""A figure, or likeness, is one person as drawn: a skin, the looks that a face key gives it, and a dress."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np

from morphs import GRIP_POSE, hand_frame
from race_xml import KEY_STEPS, SLIDER_STEPS, choose_style, colour_at, roll_face
from racekit.preview.cloth import ShownCloth
from racekit.preview.outfits import Attire, Drawn, dress
from racekit.preview.people import STYLE_KINDS, Colour, Member, People, PersonSkin
from rig import Mesh, Pose, bone_transforms, deform
from rig.arrays import Floats
from rig.geometry import nearest_points
from rig.human import HUMAN_SCALE

HEIGHT_RANGE = (0.9, 1.1)  # What a key's height multiplies min_scale by.
GRIP = hand_frame(GRIP_POSE, GRIP_POSE)


@dataclass(frozen=True)
class FaceLook:
    scale: float  # over the written size, at a middling height
    height: float = 0.5
    weight: float = 0.5
    build: float = 0.5
    tone: int = 32
    hair_colour: int = 32
    styles: Mapping[str, int] = field(default_factory=dict)  # a place in each list
    sliders: Mapping[str, float] = field(default_factory=dict)  # from 0 to 1

    @property
    def agent_scale(self) -> float:
        return self.scale * _between(*HEIGHT_RANGE, self.height)


@dataclass(frozen=True, eq=False)
class Likeness:
    label: str
    skin: PersonSkin
    look: FaceLook
    dress: Attire


def middle_look(skin: PersonSkin) -> FaceLook:
    """Every slider at its middle, the ones that the game drives at rest, and the first style of each list."""
    styles = {kind: next((n for n, forms in enumerate(skin.styles[kind]) if forms), 0) for kind in STYLE_KINDS}
    sliders = {key.id: 0.0 if key.group == "-1" and key.low == 0 else 0.5 for key in skin.sliders}
    return FaceLook(skin.min_scale / HUMAN_SCALE, styles=styles, sliders=sliders)


def plain_figure(people: People, skin: PersonSkin, outfit: Mapping[str, str] | None = None) -> Likeness:
    return Likeness(skin.label, skin, middle_look(skin), dress(people, skin, outfit or {}))


def person_figure(people: People, person: Member, outfit: int, seed: int = 0) -> Likeness:
    """With a face rolled from its range. A seed always gives the same one."""
    random = Random(f"{person.id} {seed}")
    key = None if person.face is None else roll_face(person.face, random)
    age = person.age or (key.age if key else 30)
    skin = people.skin_at(person.is_female, age)
    look = replace(middle_look(skin), scale=people.min_scale_at(person.is_female, age) / HUMAN_SCALE)
    if key and person.face is not None:
        ids = (row.get("id", "") for row in skin.element.iterfind("deform_keys/deform_key"))
        shares = {id: value / SLIDER_STEPS for id, value in zip(ids, key.sliders, strict=False)}
        lists = {kind: skin.element.findall(f"{kind}_meshes/{kind}_mesh") for kind in STYLE_KINDS}
        look = FaceLook(
            look.scale,
            key.height / KEY_STEPS,
            key.weight,
            key.build,
            key.skin_colour,
            key.hair_colour,
            {kind: choose_style(person.face, kind, entries, random) for kind, entries in lists.items()},
            {**look.sliders, **{one.id: shares.get(one.id, 0.5) for one in skin.sliders if one.group != "-1"}},
        )
    return Likeness(person.name, skin, look, dress(people, skin, person.outfits[outfit].items))


def colours(skin: PersonSkin, kind: str) -> list[Colour]:
    """Every colour that a key can choose."""
    points = skin.gradient(kind)
    return [colour_at(points, step / KEY_STEPS) for step in range(KEY_STEPS + 1)]


def mesh_name(figure: Likeness, drawn: Drawn) -> str:
    if not drawn.style:
        return drawn.mesh
    styles = figure.skin.styles[drawn.style]
    return styles[figure.look.styles[drawn.style]].get(drawn.cover, "") if styles else ""


def tinted_meshes(people: People, figure: Likeness) -> Iterator[tuple[Drawn, Mesh]]:
    """What is visible, at rest and as written. A mesh that needs more bones than the race has is left out."""
    return ((drawn, mesh) for drawn, mesh, _ in _visible(people, figure))


def _visible(people: People, figure: Likeness) -> Iterator[tuple[Drawn, Mesh, ShownCloth | None]]:
    skin, look = figure.skin, figure.look
    steps = {"skin": look.tone, "hair": look.hair_colour}
    for drawn in figure.dress.visible:
        tint = colour_at(skin.gradient(drawn.tint), steps[drawn.tint] / KEY_STEPS) if drawn.tint else (1, 1, 1)
        for mesh in people.delivery.meshes(mesh_name(figure, drawn)) or ():
            red, green, blue, alpha = mesh.material.colour
            colour = red * tint[0], green * tint[1], blue * tint[2], alpha
            if drawn.bone is not None or mesh.bones.max(initial=0) < len(people.skeleton):
                tinted = replace(mesh, material=replace(mesh.material, colour=colour), colours=None)
                yield drawn, tinted, people.delivery.cloth.get(mesh)


def posed_meshes(people: People, figure: Likeness, pose: Pose, with_cloth: bool = True) -> list[Mesh]:
    """The figure in a pose, at its size in the game."""
    skeleton, look = people.skeleton, figure.look
    girths = np.ones((len(skeleton), 3))
    for row in figure.skin.girths:
        girths[row.bone, row.axis] *= _between(row.low, row.high, getattr(look, row.key))
    transforms = look.agent_scale * bone_transforms(skeleton.rest, Pose(pose.axes * girths[:, None], pose.positions))
    hides_ears = any(item.hides_ears for item in figure.dress.worn)
    face = {
        key.channel: _between(key.low, key.high, 1 if key.hides_ears and hides_ears else look.sliders[key.id])
        for key in figure.skin.sliders
    }
    meshes, shown = [], list(_visible(people, figure))
    base = max((mesh for drawn, mesh, _ in shown if drawn.role == "face"), key=lambda m: len(m.positions), default=None)
    for drawn, mesh, cloth in shown:
        moves = _moves(mesh, {"face": face, "hands": {GRIP: 1.0}}.get(drawn.role, {}))
        if drawn.style and base and (shape := _moves(base, face)).any():  # It follows the face, as on the page.
            moves = shape[nearest_points(mesh.positions, base.positions)[0]]
        mesh = replace(mesh, positions=mesh.positions + moves, morphs=())
        if drawn.bone is None:
            mesh = deform(with_bones(mesh), transforms)
            meshes.append(cloth.draped(mesh, skeleton, pose, look.agent_scale) if cloth and with_cloth else mesh)
        else:
            hand, scale = pose[drawn.bone], look.agent_scale
            meshes.append(mesh.transformed(scale * drawn.scale * hand.axes, scale * hand.positions))
    return meshes


def _moves(mesh: Mesh, amounts: Mapping[int, float]) -> Floats:
    moves = (amount * mesh.morphs[n].offsets for n, amount in amounts.items() if amount and 0 <= n < len(mesh.morphs))
    return sum(moves, np.zeros_like(mesh.positions))


def with_bones(mesh: Mesh) -> Mesh:
    """The mesh with whatever has no weights on the first bone."""
    count = len(mesh.positions)
    bones = np.column_stack([mesh.bones, np.zeros(count, dtype=int)])
    loose = ~mesh.weights.any(axis=1)
    return replace(mesh, bones=bones, weights=np.column_stack([mesh.weights, loose])) if loose.any() else mesh


def _between(low: float, high: float, share: float) -> float:
    return low + share * (high - low)
