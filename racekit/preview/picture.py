"""preview.png: the race at the game's size, its people, and some poses."""

import io
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from physics import with_head_scaled
from racekit.preview.channels import channel_panels
from racekit.preview.figures import Likeness, person_figure, plain_figure, posed_meshes, tinted_meshes
from racekit.preview.motions import arms_lowered, telling_poses
from racekit.preview.outfits import slot_of
from racekit.preview.packing import is_unseen
from racekit.preview.people import Member, People
from racekit.preview.render import BACKGROUND, INK, OVERSAMPLE, Camera, render, write
from rig import Body, Mesh, Physics, Pose, Skeleton
from rig.arrays import Floats
from rig.human import HUMAN_HEIGHT, stance_pose

BONE_COLOUR = (214, 60, 40)
CAPSULE_COLOUR = (0, 120, 215)
_PANEL_PIXELS = 440
_SMALL_PIXELS, _LABEL_PIXELS = 220, 112
_MOST_TROOPS = 4  # Every build pays for each.
_IN_A_ROW = 9
_MARGIN = 44
_GUTTER = 70
_HUMAN_MARK = (40, 150, 90)


def draw_line(draw: ImageDraw.ImageDraw, points: Floats, colour: tuple[int, ...], width: int) -> None:
    draw.line(points.ravel().tolist(), fill=colour, width=width)


def draw_bones(draw: ImageDraw.ImageDraw, skeleton: Skeleton, camera: Camera, width: int) -> None:
    joints = camera.project(skeleton.rest.positions)
    for bone, parent in enumerate(skeleton.parents):
        if parent >= 0:
            draw_line(draw, joints[[parent, bone]], BONE_COLOUR, width)
    for joint in joints:
        draw.circle(joint.tolist(), 1.6 * width, fill="white", outline=BONE_COLOUR)


def draw_hit_capsules(
    draw: ImageDraw.ImageDraw, skeleton: Skeleton, physics: Physics, camera: Camera, width: int
) -> None:
    half_turn = np.linspace(0.5, 1.5, 24) * np.pi
    for bone, part in enumerate(physics.bones):
        if part.hit:
            start, end = camera.project(part.hit.ends @ skeleton.rest.axes[bone].T + skeleton.rest.positions[bone])
            angles = half_turn + np.arctan2(*(end - start)[::-1])
            cap = np.column_stack([np.cos(angles), np.sin(angles)]) * part.hit.radius * camera.pixels_per_metre
            draw_line(draw, np.concatenate([start + cap, end - cap, start + cap[:1]]), CAPSULE_COLOUR, width)


def extent(body: Body, bones: bool) -> Floats:
    """The points that a picture of the body must hold."""
    return np.concatenate([body.positions, body.skeleton.rest.positions]) if bones else body.positions


def annotate(image: Image.Image, camera: Camera, skeleton: Skeleton, physics: Physics | None) -> Image.Image:
    """A copy of the picture with the bones, and any hit capsules, drawn over it."""
    image = image.copy()
    draw = ImageDraw.Draw(image)
    if physics:
        draw_hit_capsules(draw, skeleton, physics, camera, OVERSAMPLE)
    draw_bones(draw, skeleton, camera, OVERSAMPLE)
    return image


def draw_level(image: Image.Image, camera: Camera, z: float, colour: tuple[int, int, int]) -> float:
    """Rule a line across the picture at a height in metres, and return its row."""
    row = float(camera.project(np.array([0.0, 0.0, z]))[1])
    draw_line(ImageDraw.Draw(image), np.array([[0, row], [image.width, row]]), colour, OVERSAMPLE)
    return row


def tile(rows: Sequence[Sequence[Image.Image]]) -> Image.Image:
    """Panels in rows, as one picture."""
    heights = [max(image.height for image in row) for row in rows]
    sheet = Image.new("RGB", (max(sum(image.width for image in row) for row in rows), sum(heights)), BACKGROUND)
    for number, row in enumerate(rows):
        for place, image in enumerate(row):
            sheet.paste(image, (sum(before.width for before in row[:place]), sum(heights[:number])))
    return sheet


def draw_picture(people: People) -> bytes:
    rows = [_close_up(people), _line_up(people)]
    man = plain_figure(people, people.skins[0])
    skin = tuple(mesh for drawn, mesh in tinted_meshes(people, man) if drawn.role)
    if panels := channel_panels(Body(people.skeleton, skin)):
        rows.append(tile([panels]))
    file = io.BytesIO()
    tile([[row] for row in rows if row]).reduce(OVERSAMPLE).save(file, "PNG", compress_level=2)
    return file.getvalue()


def _shown(people: People, figure: Likeness, pose: Pose) -> tuple[Mesh, ...]:
    return tuple(mesh for mesh in posed_meshes(people, figure, pose) if not is_unseen(mesh))


def _close_up(people: People) -> Image.Image:
    """The man from the front and the side, bare and then with bones and hit capsules, in the human's stance."""
    man, stance, skeleton = plain_figure(people, people.skins[0]), stance_pose(people.skeleton), people.skeleton
    scale = man.look.agent_scale
    # He is drawn at his written size, as the capsules are, so the human's height is what gets scaled.
    meshes = _shown(people, replace(man, look=replace(man.look, scale=1.0)), stance)
    body = Body(Skeleton.from_pose(skeleton.names, skeleton.parents, stance), meshes)
    height = float(np.ptp(body.positions[:, 2])) if meshes else HUMAN_HEIGHT
    human_height = HUMAN_HEIGHT / scale
    points = np.concatenate([extent(body, bones=True), [[-0.4, -0.3, 0], [0.4, 0.3, max(human_height, height)]]])
    pixels = _PANEL_PIXELS * OVERSAMPLE / float(np.ptp(points, axis=0).max())

    physics = people.physics and with_head_scaled(people.physics, 1 / scale)
    bare, marked = [], []
    for view in ("front", "side"):
        camera = Camera.framing(points, view, pixels, _MARGIN * OVERSAMPLE)
        bare.append(render(meshes, camera))
        marked.append(annotate(bare[-1], camera, body.skeleton, physics))

    gutter = Image.new("RGB", (_GUTTER * OVERSAMPLE, camera.height), BACKGROUND)
    sheet = tile([[gutter, *(bare if meshes else []), *marked]])
    draw_level(sheet, camera, 0.0, INK)
    human_row = draw_level(sheet, camera, human_height, _HUMAN_MARK)
    write(sheet, 12, human_row - 4, f"human, {HUMAN_HEIGHT:.2f} m", anchor="ld")
    caption = f"{people.race}: {scale * height:.2f} m in game, at min_scale {man.skin.min_scale:.3g}."
    caption += " Hit capsules are blue." * bool(physics) + " Its meshes are the game's, and were not found." * (
        not meshes
    )
    write(sheet, 12, sheet.height - 12, caption, anchor="ld")
    return sheet


def _line_up(people: People) -> Image.Image | None:
    """At one scale: the man, the woman, a child and some troops, and then the first troop in motion."""
    family = [plain_figure(people, people.skin_at(*who)) for who in ((False, 30), (True, 30), (False, 8))]
    troops, unshown = _dressed(people)
    at_ease = arms_lowered(people.skeleton)
    panels = [(one.label, "front", _shown(people, one, at_ease)) for one in (*family, *troops)]
    if not panels[0][2]:
        return None
    poses = telling_poses(people, ("a walk", "a crouch", "a swing", "a death"))
    panels += [(name, "side", _shown(people, (troops or family)[0], pose)) for name, pose in poses.items()]
    points = [np.concatenate([[[0, 0, 0]], *(mesh.positions for mesh in meshes)]) for _, _, meshes in panels]
    heights = np.concatenate(points)[:, 2]
    levels = [[0, 0, heights.min()], [0, 0, heights.max()]]
    pixels = _SMALL_PIXELS * OVERSAMPLE / float(np.ptp(np.concatenate(points), axis=0).max())
    least = _LABEL_PIXELS * OVERSAMPLE / pixels / 2
    images = []
    for (label, view, meshes), own in zip(panels, points, strict=True):
        room = np.concatenate([own, levels, [[-least, -least, 0], [least, least, 0]]])
        camera = Camera.framing(room, view, pixels, 8 * OVERSAMPLE)
        image = ImageOps.expand(render(meshes, camera), (0, 0, 0, 40 * OVERSAMPLE), BACKGROUND)
        draw_level(image, camera, 0.0, INK)
        lines = "\n".join(textwrap.wrap(label, _LABEL_PIXELS // 6, max_lines=2, placeholder="..."))
        write(image, image.width / 2, camera.height, lines, size=11, anchor="ma")
        images.append(image)
    strip = tile([images] if len(images) <= _IN_A_ROW else [images[: -len(poses)], images[-len(poses) :]])
    if unshown:
        write(strip, 12, strip.height, f"`racekit preview` shows the other troops and heroes: {unshown}.", 11, "ld")
    return strip


def _spread(persons: list[Member], most: int) -> list[Member]:
    """From all through the list. A single one is the last."""
    steps = max(most - 1, 1)
    places = ((len(persons) - 1) * (steps - n) // steps for n in reversed(range(most)))
    return list(dict.fromkeys(persons[place] for place in places if persons))


def _label(person: Member) -> str:
    """The picture's font has only English letters."""
    name = "".join(letter for letter in unicodedata.normalize("NFKD", person.name) if not unicodedata.combining(letter))
    return (name if name.isascii() else person.id) + " (hero)" * person.is_hero


def _dressed(people: People) -> tuple[list[Likeness], int]:
    """A few troops and heroes, the module's own first, and how many more there are. Else the man in items."""
    persons = people.persons
    chosen = _spread([one for one in persons if one.is_new], _MOST_TROOPS)
    chosen += _spread([one for one in persons if not one.is_new and one.outfits], _MOST_TROOPS - len(chosen))
    figures = [replace(person_figure(people, person, 0), label=_label(person)) for person in chosen]
    if not persons and (items := [item for item in people.items if not item.attrib["id"].endswith("_bare_head")]):
        outfit = {slot_of(item): item.attrib["id"] for item in reversed(items)}
        figures = [replace(plain_figure(people, people.skins[0], outfit), label="In its items")]
    return figures, len(persons) - len(chosen)
