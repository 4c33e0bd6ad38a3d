"""What a skin keeps from the human's that does not suit a body of its own: the colours and the eyebrows."""

from audit import numbers
from audit.races import skin_name
from audit.report import Doubt, Faults, Flaw, Severity
from audit.rule import CODE, Scope, Topic
from audit.rules.skins import skin_doubts
from audit.used_assets import BODY_SLOTS, SkinAssets
from race_xml import BODY_PROPERTIES, FEWEST_POINTS, MOST_POINTS, SKINS, Element

topic = Topic("skins", "Skin colour and eyebrows", skin_doubts)

ENGINE = "a public decompile of the engine"
_GRADIENT = "skin_color_gradient_points"


def _points(skin: Element) -> list[list[float] | None]:
    return [numbers.vector(point.get("point")) for point in skin.iterfind(f"{_GRADIENT}/*")]


def _look(scope: Scope, skin: Element) -> SkinAssets | None:
    meshes = [skin.get(slot) or None for slot in BODY_SLOTS]
    return next((look for look in scope.assets.reach.looks if list(map(look.meshes.get, BODY_SLOTS)) == meshes), None)


def _natives(scope: Scope, skin: Element) -> Element | None:
    return scope.native_skins.get((skin.get("gender"), skin.get("mesh_maturity_type")))


@topic.rule(
    "warning",
    "The game multiplies its textures by those tones, so it is darker and browner than it was painted.",
    f"Give {_GRADIENT} two white points, or tones that suit the textures.",
    ENGINE,
)
def skin_tinted(scope: Scope) -> Faults:
    """A skin has its own body, but still uses the human's skin colours.

    This is a fault if the whole body is one mesh, because its clothes and teeth are coloured too. It is also a fault on
    green or blue textures. A pale texture may have been painted for those colours.
    """
    for race, skin in scope.own_skins:
        human, look = _natives(scope, skin), _look(scope, skin)
        if human is None or look is None or not _points(skin) or _points(skin) != _points(human):
            continue
        if any(skin.get("body_meta_mesh") == other.get("body_meta_mesh") for other in scope.native_skins.values()):
            continue
        cause = f"The skin {skin_name(skin)} of {race.id} has a body of its own and the human's skin colours."
        place = scope.skin_place(next(skin.iterfind(_GRADIENT)))
        if look.is_whole_body or (is_coloured := _is_green_or_blue(scope, look)):
            yield Flaw(f"{race.id}/{skin_name(skin)}", place, cause, same=race.id)
        elif is_coloured is None:
            yield scope.assets.doubt_of_absence() or Doubt("The textures of a race are not here.")


def _is_green_or_blue(scope: Scope, look: SkinAssets) -> bool | None:
    from audit.decoded.colours import is_green_or_blue

    return is_green_or_blue(scope.assets.index, look.body[0])


@topic.rule(
    "warning",
    "The game reads past the end of the list, so such characters may get any colour.",
    f"Give it from {FEWEST_POINTS} to {MOST_POINTS} points.",
    ENGINE,
)
def skin_gradient_size(scope: Scope) -> Faults:
    """A skin has more than 32 skin colours.

    If it has only one, this is a remark, because published races have that.
    """
    for race, skin in scope.own_skins:
        count, human = len(_points(skin)), _natives(scope, skin) if scope.game else None
        if count > MOST_POINTS or (human is not None and 0 < count < FEWEST_POINTS <= len(_points(human))):
            cause = f"The skin {skin_name(skin)} of {race.id} has {count} in {_GRADIENT}."
            place = scope.skin_place(next(skin.iterfind(_GRADIENT)))
            severity: Severity | None = "remark" if count == 1 else None
            yield Flaw(f"{race.id}/{skin_name(skin)}", place, cause, severity=severity, same=race.id)


@topic.rule(
    "warning",
    "They are drawn where the human's face would be, and can float in front of it.",
    "Remove the name from each eyebrow_mesh, and keep the entries.",
    ENGINE,
)
def eyebrows_on_whole_body(scope: Scope) -> Faults:
    """A skin's whole body is one mesh, but it still names the human's eyebrows."""
    for race, skin in scope.own_skins:
        if (look := _look(scope, skin)) and look.is_whole_body:
            humans = {brow.get("name") for human in scope.native_skins.values() for brow in human.iter("eyebrow_mesh")}
            if brows := [brow for brow in skin.iter("eyebrow_mesh") if brow.get("name") in humans - {None, ""}]:
                cause = f"The skin {skin_name(skin)} of {race.id} is a whole body, and has the human's eyebrows."
                yield Flaw(f"{race.id}/{skin_name(skin)}", scope.skin_place(brows[0]), cause, same=race.id)


@topic.rule("warning", "The game writes past the end of its table of colours.", f"Keep {MOST_POINTS} at most.", ENGINE)
def hair_gradient_size(scope: Scope) -> Faults:
    """A skin has more than 32 hair colours."""
    for race, skin in scope.own_skins:
        if len(points := skin.findall("hair_color_gradient_points/*")) > MOST_POINTS:
            cause = f"The skin {skin_name(skin)} of {race.id} has {len(points)} hair colours."
            yield Flaw(f"{race.id}/{skin_name(skin)}", scope.skin_place(points[MOST_POINTS]), cause, same=race.id)


@topic.rule("note", "The tag has no effect.", "Correct the tag, or give a style that tag.", CODE)
def face_tag_unmatched(scope: Scope) -> Faults:
    """One of the module's faces asks for a hair or beard tag that no style of any race has."""
    known = {tag.get("name") for tag in scope.document(SKINS).root.iter("style_tag")} if scope.game else set()
    for document in scope.own_documents(BODY_PROPERTIES) if known and scope.own_skins else ():
        native = {
            tag.get("name") for tag in document.root.iter("hair_tag", "beard_tag") if scope.is_official(document, tag)
        }
        for tag in document.root.iter("hair_tag", "beard_tag"):
            if (name := tag.get("name")) and name not in known | native:
                cause = f'A face range asks for the tag "{name}", which no hair or beard has.'
                yield Flaw(name, scope.place(document, tag), cause, same=name)
