"""The lists inside a skin: hair, faces, tattoos, deform keys and voices."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from audit.races import AuditedRace, skin_name
from audit.registry import KINDS, VOICES
from audit.report import Faults, Flaw, Severity, suggestion
from audit.rule import MODDERS, NATIVE, TAOM, TRIDKX, Scope, Topic
from audit.rules.skins import rival_definitions, skin_doubts
from race_xml import SKINS, Element
from racekit_common import listed, quoted

topic = Topic("skins", "A skin's lists", skin_doubts)

_UNCHECKED_LISTS = ("eyebrow_meshes", "face_textures", "mouth_textures")  # The game does not check an index into these.
_LIMITS = {"tattoo_materials": 64, "tattoo_color_gradient_points": 32}


def _size(skin: Element, name: str) -> int:
    return len(skin.findall(f"{name}/*"))


def _whole_skins(scope: Scope) -> Iterator[tuple[AuditedRace, Element]]:
    """A skin with no skeleton is a patch to one that is not here, or is reported as invalid."""
    return ((race, skin) for race, skin in scope.drawn_skins if skin.get("skeleton"))


def _model(scope: Scope, skin: Element) -> Element | None:
    return scope.native_skins.get((skin.get("gender"), skin.get("mesh_maturity_type")))


def _fault(
    scope: Scope, race: AuditedRace, skin: Element, part: str, has: str, severity: Severity | None = None
) -> Flaw:
    element = skin.find(part)
    origin = scope.skin_place(skin if element is None else element)
    cause = f"The skin {skin_name(skin)} of {race.id} {has}."
    return Flaw(f"{race.id}/{skin_name(skin)}", origin, cause, severity=severity, same=has, across_files=True)


@topic.rule(
    "warning",
    "A face key that asks for a later entry may crash the game.",
    "Keep as many entries as Native's skin has. They may repeat.",
    MODDERS,
)
def skin_list_short(scope: Scope) -> Faults:
    """A skin has no entry for eyebrows, face textures or mouth textures.

    If it has some, but fewer than Native's skin, this is a remark.
    """
    for race, skin in _whole_skins(scope):
        if empty := [name for name in _UNCHECKED_LISTS if not _size(skin, name)]:
            model = _model(scope, skin) if scope.game else None
            if empty := [name for name in empty if model is None or _size(model, name)]:
                yield _fault(scope, race, skin, empty[0], f"has no entry in {listed(empty)}")
    for race, skin in _whole_skins(scope):
        if (model := _model(scope, skin)) is not None:
            short = [name for name in _UNCHECKED_LISTS if 0 < _size(skin, name) < _size(model, name)]
            sizes = listed(f"{_size(skin, name)} of Native's {_size(model, name)} {name}" for name in short)
            if short:
                yield _fault(scope, race, skin, short[0], f"has {sizes}", "remark")


@topic.rule(
    "error",
    "The game may crash at start-up, or when it builds a character or a preview.",
    "Keep both lists, the hair list's group_id, and Native's first entry of each, which has no name and draws nothing.",
    TRIDKX,
)
def skin_hair_list_invalid(scope: Scope) -> Faults:
    """A skin's `hair_meshes` is missing, is empty or has no `group_id`. An empty beard list is a remark."""
    for race, skin in _whole_skins(scope):
        if not _size(skin, "hair_meshes"):
            yield _fault(scope, race, skin, "hair_meshes", "has no entry in hair_meshes")
        elif skin.find("hair_meshes[@group_id]") is None:
            yield _fault(scope, race, skin, "hair_meshes", "has no group_id on hair_meshes")
        if not _size(skin, "beard_meshes"):
            model = _model(scope, skin) if scope.game else None
            if model is None or _size(model, "beard_meshes"):
                yield _fault(scope, race, skin, "beard_meshes", "has no entry in beard_meshes", "remark")


@topic.rule("warning", "A face key can't choose the later entries.", "Remove entries from the end of the list.", TAOM)
def skin_list_long(scope: Scope) -> Faults:
    """A skin has more than 64 tattoos or more than 32 tattoo colours.

    When two modules define the same skin, the game adds their lists together.
    """
    document = scope.document(SKINS)
    for race, skin in scope.own_skins:
        for name, limit in _LIMITS.items():
            if (size := _size(skin, name)) <= limit:
                continue
            shares = Counter(document.modules(entry)[0] for entry in skin.iterfind(f"{name}/*"))
            if max(shares.values()) > limit or not any(rival_definitions(scope, race)):  # Else it is race-duplicate.
                sources = f" ({listed(f'{n} from {module}' for module, n in shares.items())})" * (len(shares) > 1)
                yield _fault(scope, race, skin, name, f"has {size} {name}{sources}, and the limit is {limit}")


@topic.rule(
    "remark",
    "Sliders and face keys may not match the face.",
    "Keep all of Native's keys for a head with morphs, or none for one without.",
    NATIVE,
)
def deform_keys_differ(scope: Scope) -> Faults:
    """A skin has some deform keys, but not as many as Native's."""
    for race, skin in _whole_skins(scope):
        count = _size(skin, "deform_keys")
        if count and (model := _model(scope, skin)) is not None and count != _size(model, "deform_keys"):
            has = f"has {count} deform keys where Native's has {_size(model, 'deform_keys')}"
            yield _fault(scope, race, skin, "deform_keys", has)


@topic.rule("remark", "It is not known what the game does with that constraint.", "Correct or remove the term.", NATIVE)
def constraint_key_unknown(scope: Scope) -> Faults:
    """A skin has deform keys, and one of its constraints names a key that is not among them."""
    for race, skin in scope.own_skins:
        keys = {key.get("id") for key in skin.iterfind("deform_keys/*")}
        terms = dict.fromkeys(term.get("key_id", "") for term in skin.iterfind("constraints//term"))
        if keys and (unknown := [name for name in terms if name not in keys]):
            yield _fault(scope, race, skin, "constraints", f"has constraints on keys that it lacks: {quoted(unknown)}")


@topic.rule("warning", "Such characters may be silent.", "Correct the name, or list the voice's file.", NATIVE)
def voice_unknown(scope: Scope) -> Faults:
    """A skin's `voice_type` names a voice that is not defined."""
    used = [(race, voice) for race, skin in scope.own_skins for voice in skin.iterfind("voice_types/voice_type")]
    known = set(KINDS[VOICES].ids(scope.document(VOICES).root)) if used else set()
    for race, voice in used:
        if (name := voice.get("name", "")) not in known:
            fix = f"{suggestion(name, known)}Correct the name, or list the voice's file in project.mbproj."
            cause = f'Race {race.id} uses the voice "{name}", which is not defined.'
            yield from scope.unknown(VOICES, name, Flaw(name, scope.skin_place(voice), cause, fix, same=race.id))


@topic.rule(
    "warning",
    "The first entry means no tattoo, so every character that should have none gets that tattoo.",
    "Put an empty <tattoo_material/> first, as Native has.",
    NATIVE,
)
def tattoo_none_missing(scope: Scope) -> Faults:
    """The first entry in a skin's list of tattoos is a real tattoo. It should be an entry with no name."""
    for race, skin in _whole_skins(scope):
        first = skin.find("tattoo_materials/*")
        if first is not None and first.get("name"):
            yield _fault(scope, race, skin, "tattoo_materials", "has no nameless entry at the start of its tattoos")


@topic.rule(
    "warning",
    "The material was painted for another head, so the face is scrambled.",
    "Give the skin the race's head, or Native's face materials.",
    NATIVE,
)
def face_material_foreign(scope: Scope) -> Faults:
    """A skin uses Native's head with a face material that was made for the race's own head.

    On a child's skin this is a remark, unless the race has heroes or townspeople.
    """
    if not scope.races:
        return
    native = scope.native_skins.values()
    heads, materials = {skin.get("face_meta_mesh") for skin in native}, set().union(*map(_face_materials, native))
    for race in scope.races:
        painted = set().union(*(_face_materials(s) for s in race.skins if s.get("face_meta_mesh") not in heads))
        skins = (skin for other, skin in _whole_skins(scope) if other is race and skin.get("face_meta_mesh") in heads)
        wrong = {skin: foreign for skin in skins if (foreign := _face_materials(skin) & painted - materials)}
        seen = race.townsperson or any(skin.get("mesh_maturity_type") == "adult" for skin in wrong)
        for skin, foreign in wrong.items():
            has = f"has Native's head {skin.get('face_meta_mesh')}, with the race's face material \"{min(foreign)}\""
            yield replace(_fault(scope, race, skin, "face_textures", has, None if seen else "remark"), same=race.id)


def _face_materials(skin: Element) -> set[str]:
    return {entry.attrib["name"] for entry in skin.iterfind("face_textures/*[@name]")}
