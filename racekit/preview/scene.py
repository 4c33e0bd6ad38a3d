"""All that the page's viewer is told. A page has room for only so much, and says what it had no room for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import cache

import numpy as np

from audit import AuditReport, Finding
from morphs import FACE_CHANNELS, HAND_CHANNELS, KEY_RANGES, POSES, hand_frame
from physics import CLOTH_MOTION
from race_xml import SKINS, TROOPS, name_from_id
from racekit.native import human_body
from racekit.preview.clip_list import ClipList
from racekit.preview.figures import GRIP, HEIGHT_RANGE, FaceLook, Likeness, colours
from racekit.preview.motions import arms_lowered
from racekit.preview.outfits import Drawn, Worn
from racekit.preview.packing import Blobs, Json, is_unseen, moves, packed, packed_cloth
from racekit.preview.people import STYLE_KINDS, People, PersonSkin
from racekit.preview.stand_ins import rod
from racekit.preview.subjects import Subject, subjects_of
from racekit.preview.wishes import Wishes, matches
from racekit_common import RacekitError, counted, did_you_mean, listed
from rig import Mesh, Physics, Skeleton
from rig.human import HUMAN, HUMAN_HEIGHT, played_on
from tpactool import kinds

# Bytes of the page, after which only what was asked for is added.
MESH_ROOM = 24_000_000
_SKIN_PIXELS, _ITEM_PIXELS = 1024, 512
_SLIDER_GROUPS = {"1": "Face", "2": "Eyes", "3": "Nose", "4": "Mouth", "-1": "Set by the game"}
_FIRST_EXPRESSION = len(KEY_RANGES) + 1
_MOST_DETAILS = 12
_NAME = re.compile(r'^\w+|(?<=")\w+(?=")|\w+_\w+')  # What in a finding's message may be an id, and no plain word.
_ROD, _HUMAN = "\0rod", "\0human"  # No package has these names.


class PageScene:
    def __init__(self, people: People, audit: AuditReport, wishes: Wishes) -> None:
        self.people, self.audit, self.wishes = people, audit, wishes
        self.blobs = Blobs()
        self.subjects = subjects_of(people)
        self.left_out: list[str] = []
        self._meshes: dict[str, int | None] = {}
        self._figures: dict[Likeness, Json] = {}
        self._about: dict[str, list[int]] = {}
        for place, finding in enumerate(audit.findings):
            for name in {finding.subject, *finding.details, *_NAME.findall(finding.message)}:
                self._about.setdefault(name, []).append(place)
        self.clip_list = ClipList(people, wishes, self.blobs, self._about)

    def describe(self) -> Json:
        people = self.people
        skins = list(map(self._skin, people.skins))
        human = self._human()
        subjects, clips = self._subjects(), self.clip_list.describe()
        self.left_out += self.clip_list.left_out
        self._say_what_is_missing()
        return {
            "skeletons": [self._skeleton(people.skeleton, people.physics), self._skeleton(HUMAN, None)],
            "skins": [*skins, _bare_skin()],
            "human": human,
            "figures": list(self._figures.values()),
            "subjects": subjects,
            "opening": next(place for place, one in enumerate(self.subjects) if one.group == "Bodies"),
            "clips": clips,
            "heightRange": HEIGHT_RANGE,
            "cloth": _fields(CLOTH_MOTION),
            "grip": GRIP,
            "grips": [(hand_frame(pose, pose), f"pose {pose}") for pose in POSES],
            "findings": list(map(_finding, self.audit.findings)),
            "unchecked": [f"{rule.rule}: {rule.reason}" for rule in self.audit.unchecked],
            "monster": [f"{name} = {value}" for name, value in people.monster.items()],
        }

    def _findings(self, names: Iterable[str]) -> list[int]:
        return sorted({place for name in names for place in self._about.get(name, ())})

    def _mesh(self, name: str, pixels: int = _SKIN_PIXELS, is_held: bool = False) -> int | None:
        """The number of its blob, or None if it can't be drawn."""
        if name and name not in self._meshes:
            meshes = self.people.delivery.meshes(name)
            if (
                meshes
                and not is_held
                and max(mesh.bones.max(initial=0) for mesh in meshes) >= len(self.people.skeleton)
            ):
                self.people.delivery.unreadable[name], meshes = "It needs more bones than the race has.", None
            if meshes and is_held:
                meshes = tuple(replace(mesh, bones=mesh.bones[:, :0], weights=mesh.weights[:, :0]) for mesh in meshes)
            shown, skeleton = self.people.delivery.cloth, self.people.skeleton
            cloth = {mesh: packed_cloth(shown[mesh], skeleton) for mesh in meshes or () if mesh in shown}
            self._meshes[name] = self.blobs.add_meshes(meshes, pixels, cloth) if meshes else None
        return self._meshes.get(name)

    def _skin(self, skin: PersonSkin) -> Json:
        head, hands = (self.people.delivery.meshes(skin.mesh(slot)) or () for slot in ("face_meta_mesh", "hands_mesh"))
        moving = _moving(head)
        styles = {
            kind: [
                {**{c: self._mesh(mesh) for c, mesh in forms.items()}, "name": forms.get("none")} for forms in entries
            ]
            for kind, entries in skin.styles.items()
        }
        # A list whose meshes are in no package offers no choice.
        styles = {
            kind: rows if any(row.get("none") is not None for row in rows) else [] for kind, rows in styles.items()
        }
        return {
            "skeleton": 0,
            "sliders": [
                {
                    **_fields(key),
                    "group": _SLIDER_GROUPS.get(key.group, "Face"),
                    "moves": key.channel in moving and key.low != key.high,
                }
                for key in skin.sliders
            ],
            "girths": [asdict(row) for row in skin.girths if row.low != row.high or row.low != 1],
            "tones": np.round(colours(skin, "skin"), 4).tolist(),
            "hairColours": np.round(colours(skin, "hair"), 4).tolist(),
            "styles": styles,
            "face": self._face(skin),
            "expressions": [
                (n, name_from_id(FACE_CHANNELS[n]))
                for n in sorted(moving)
                if _FIRST_EXPRESSION <= n < len(FACE_CHANNELS)
            ],
            "hasGrips": not _moving(hands).isdisjoint(range(len(HAND_CHANNELS))),
        }

    def _face(self, skin: PersonSkin) -> Json | None:
        """Each vertex of hair, a beard or brows follows one of the face. The nearest is our guess at which."""
        delivery, head = self.people.delivery, skin.mesh("face_meta_mesh")
        parts = delivery.meshes(head) or ()
        names = {mesh for entries in skin.styles.values() for forms in entries for mesh in forms.values()}
        names = {name for name in names if self._mesh(name) is not None}
        if not (names and _moving(parts) and self._mesh(head) is not None):
            return None
        from scipy.spatial import KDTree  # slow to load

        part = max(range(len(parts)), key=lambda place: len(parts[place].positions))
        tree = KDTree(parts[part].positions)
        followers = {
            self._mesh(name): self.blobs.add(
                [packed(np.asarray(tree.query(mesh.positions)[1]), "<u4") for mesh in delivery.meshes(name) or ()]
            )
            for name in sorted(names)
        }
        return {"mesh": self._mesh(head), "part": part, "followers": followers}

    def _human(self) -> Json:
        self.people.delivery.stand_in(_HUMAN, human_body(self.people.delivery.index).meshes)
        return {
            "label": f"Human, {HUMAN_HEIGHT:.2f} m",
            "skin": len(self.people.skins),
            "look": _fields(FaceLook(1.0, tone=0)),
            "pieces": [self._piece(Drawn(_HUMAN))],
            "worn": [],
        }

    def _piece(self, drawn: Drawn) -> Json:
        mesh = self._mesh(drawn.mesh, _ITEM_PIXELS if drawn.slot else _SKIN_PIXELS, drawn.bone is not None)
        if mesh is None and drawn.bone is not None:
            self.people.delivery.stand_in(_ROD, (rod(),))
            mesh = self._mesh(_ROD, is_held=True)
        return {**_fields(drawn), "mesh": mesh}

    def _figure(self, figure: Likeness) -> int:
        if figure not in self._figures:
            pieces = list(map(self._piece, figure.dress.drawn))
            if self._mesh(figure.skin.mesh("body_meta_mesh")) is None and self.people.skeleton is HUMAN:
                pieces.append(self._piece(replace(figure.dress.drawn[0], mesh=_HUMAN, tint="")))
            self._figures[figure] = {
                "number": len(self._figures),
                "label": figure.label,
                "skin": self.people.skins.index(figure.skin),
                "look": _fields(figure.look),
                "pieces": [piece for piece in pieces if piece["style"] or piece["mesh"] is not None],
                "worn": [self._worn(figure, item) for item in figure.dress.worn],
            }
        return int(self._figures[figure]["number"])

    def _worn(self, figure: Likeness, item: Worn) -> Json:
        names = (one.mesh for one in figure.dress.drawn if one.slot == item.slot and not one.tint)
        meshes = [mesh for name in names for mesh in self.people.delivery.meshes(name) or ()]
        is_invisible = meshes and all(map(is_unseen, meshes))
        return _fields(replace(item, note="It is invisible, and gives only its values.") if is_invisible else item)

    def _subjects(self) -> list[Json]:
        def is_needed(subject: Subject) -> bool:
            return subject.group == "Bodies" or not subject.id or matches(self.wishes.troops, subject.id)

        held: dict[Subject, list[int]] = {}
        for subject in sorted(self.subjects, key=lambda one: (not is_needed(one), not self._findings(one.names))):
            names = {drawn.mesh for figure in subject.figures for drawn in figure.dress.drawn}
            is_free = not any(map(self.people.delivery.has_mesh, names - self._meshes.keys()))
            if is_needed(subject) or is_free or self.blobs.size < MESH_ROOM:
                held[subject] = list(map(self._figure, subject.figures))
        if absent := list(dict.fromkeys(subject.id for subject in self.subjects if subject not in held)):
            self.left_out.append(
                f"There was no room for {len(absent):,} of the troops, heroes and items: {listed(absent)}. "
                "Add one with `racekit preview --troop ID`."
            )
        advice = "There was no room for it. Add it with: racekit preview --troop"
        return [
            {
                "group": one.group,
                "label": one.label,
                "id": one.id,
                "about": one.about if one in held else f"{advice} {one.id}",
                "figures": held.get(one, []),
                "findings": self._findings(one.names | ({self.people.race} if one.id == "man" else set())),
            }
            for one in self.subjects
        ]

    def _skeleton(self, skeleton: Skeleton, physics: Physics | None) -> Json:
        return {
            "names": skeleton.names,
            "parents": skeleton.parents.tolist(),
            "rotations": packed(skeleton.rotations),
            "origins": packed(skeleton.origins),
            "stance": packed(played_on(skeleton, HUMAN.rotations)),
            "atEase": packed(arms_lowered(skeleton).local(skeleton.parents)[0]),
            "findings": [self._findings([name]) for name in skeleton.names],
            "capsules": [
                {
                    "layer": layer,
                    "bone": bone,
                    "ends": capsule.ends.tolist(),
                    "radius": capsule.radius,
                    "unscaled": layer == "hit" and part.body_part == "head",
                    "about": f"hit zone {part.body_part}" if layer == "hit" else f"{part.mass:.1f} kg",
                }
                for bone, part in enumerate(physics.bones[: len(skeleton)] if physics else ())
                for layer, capsule in (("hit", part.hit), ("ragdoll", part.ragdoll))
                if capsule
            ],
        }

    def _say_what_is_missing(self) -> None:
        delivery, say = self.people.delivery, self.left_out.append
        if delivery.game is None:
            lacks = [
                "the game's clips",
                "its items",
                *(["the troops that are made from its troops"] * delivery.lacks_source(TROOPS)),
            ]
            guess = " Skins are worked out from an outline of the human's." if delivery.lacks_source(SKINS) else ""
            say(f"No game was found, so the page lacks {listed(lacks)}.{guess} Name the game with --game.")
        elif unplayed := [name for name in self.clip_list.actions if not delivery.index.find(kinds.CLIP, name)]:
            say(f"No package has {counted(len(unplayed), 'clip')} that the race plays: {listed(unplayed)}.")
        if lost := [name for name, blob in self._meshes.items() if blob is None and name not in delivery.unreadable]:
            stand_in = " racekit's own human stands in for the game's." if "body_male_a" in lost else ""
            say(f"No package has {len(lost):,} of the meshes: {listed(lost)}.{stand_in}")
        if _ROD in self._meshes:
            say(
                "A plain rod stands for each weapon that has no mesh here, or that the game makes from crafting pieces."
            )
        self.left_out += [f"{name} can't be shown. {cause}" for name, cause in delivery.unreadable.items()]


def require_wishes(wishes: Wishes, scenes: Sequence[PageScene]) -> None:
    """Refuse a name that matches nothing on any of a module's pages."""
    clips = {entry.name for entry in scenes[0].people.delivery.index.of_kind(kinds.CLIP)}
    actions = [action for scene in scenes for action, clip in scene.people.bindings.items() if clip in clips]
    ids = [subject.id for scene in scenes for subject in scene.subjects]
    for patterns, known, what in (
        (wishes.clips, [*clips, *actions], "clip"),
        (wishes.troops, ids, "troop, hero or item"),
    ):
        for pattern in patterns:
            if not matches([pattern], *known):
                raise RacekitError(
                    f'The module has no {what} "{pattern}".',
                    f"{did_you_mean(pattern, known)}The page lists their names. A * stands for any letters.",
                )


def _moving(meshes: Sequence[Mesh]) -> set[int]:
    return {channel for mesh in meshes for channel, morph in enumerate(mesh.morphs) if moves(morph)}


def _bare_skin() -> Json:
    return {
        "skeleton": 1,
        "sliders": [],
        "girths": [],
        "tones": [],
        "hairColours": [],
        "styles": {k: [] for k in STYLE_KINDS},
    }


def _fields(record: object) -> Json:
    return {_camel(name): value for name, value in vars(record).items()}


@cache
def _camel(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(map(str.capitalize, others))


def _finding(finding: Finding) -> Json:
    where = f"{finding.file}:{finding.line}" if finding.line else finding.file
    more = len(finding.details) - _MOST_DETAILS
    details = [*finding.details[:_MOST_DETAILS], *([f"and {more} more"] if more > 0 else [])]
    return {name: getattr(finding, name) for name in ("severity", "rule", "message", "fix")} | {
        "where": where,
        "details": details,
    }
