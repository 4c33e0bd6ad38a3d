"""Whether the human's clips suit a race, and their conversion for it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from race_xml import Game, Slots, default_slots, read_slots
from racekit.steps.packages import clips_digest
from racekit_common import Progress, cached, listed
from retarget import RetargetRig, crouch_error, game_rig
from retarget.actions import ROPE_SUFFIX, AssetNames, HumanSet, Packer, convert_human_set
from rig import Body
from rig.human import HUMAN
from rig.humanoid import lies_on_tail
from tpactool import AssetIndex, Item, kinds

_FAR_OFF = 0.03  # of the body's height


def bad_footing(body: Body) -> str | None:
    """What is wrong when the body, as written, plays the human's clips unchanged."""
    share = crouch_error(game_rig(body), game_rig())
    if abs(share) < _FAR_OFF:
        return None
    fault = "long for the human's clips: its feet float" if share > 0 else "short for the human's clips: its feet sink"
    return f"Its legs are {fault} by about {abs(share):.0%} of its height as it crouches, and slide as it walks."


def needs_every_clip(body: Body) -> bool:
    return len(body.skeleton) > len(HUMAN) or lies_on_tail(body)


def conversion_obstacle(body: Body | None, game: Game | None, index: AssetIndex | None) -> str | None:
    """Why the human's clips can't be converted for this body."""
    if body is None:
        return "the race is on the human's skeleton, which those clips already fit."
    if game is None:
        return "it needs the game's clips, and no game was found. Pass --game DIR."
    if index is None or not index.of_kind(kinds.CLIP):
        return f"there are no clips in the packages of {game.native.folder}. Verify the game's files."
    return None


@dataclass(frozen=True, eq=False)
class GameClips:
    """What the game has of clips and actions. It is read only for a result that is not in the cache."""

    game: Game | None
    index: AssetIndex
    progress: Progress
    game_key: str

    @property
    def cache_key(self) -> str:
        return self.game_key

    @cached_property
    def slots(self) -> Slots:
        return read_slots(self.game) if self.game else default_slots()

    def names(self, race: str, taken: Iterable[str] = ()) -> AssetNames:
        bound = (clip for _, clip in self.slots.bindings)
        return AssetNames(race, [*bound, *(entry.name for entry in self.index.entries), *taken])


@dataclass(frozen=True, eq=False)
class Conversion:
    target: RetargetRig
    packer: Packer
    race: str
    of_game: GameClips
    unplayed: frozenset[str]

    @cached_property
    def human(self) -> HumanSet:
        """All are converted, and then some left out, so that an edit to the race's own clips converts none again."""
        return _without(cached(_converted, self.target, self.packer, self.race, self.of_game), self.unplayed)

    def items(self) -> tuple[Item, ...]:
        return self.human.items


def conversion_summary(conversion: Conversion) -> tuple[HumanSet, str]:
    return replace(conversion.human, items=()), clips_digest(
        conversion.packer.module, conversion.race, conversion.items()
    )


def _converted(target: RetargetRig, packer: Packer, race: str, of_game: GameClips) -> HumanSet:
    return convert_human_set(target, packer, of_game.slots, of_game.index, of_game.names(race), of_game.progress)


def _without(human: HumanSet, unplayed: frozenset[str]) -> HumanSet:
    swaps = {native: name for native, name in human.swaps.items() if native not in unplayed}
    gone = {*human.swaps.values()} - {*swaps.values()}
    return HumanSet(
        tuple(item for item in human.items if item.name.removesuffix(ROPE_SUFFIX) not in gone),
        swaps,
        tuple(clip for clip in human.kept if clip.name not in unplayed),
        tuple(name for name in human.replaced if name not in unplayed),
    )


def human_set_notes(human: HumanSet) -> Iterator[str]:
    yield f"Converted {len(human.swaps):,} of the human's clips."
    if human.replaced:
        yield f"Native's {listed(list(human.replaced))} can't be read, so the nearest clip by name plays instead."
    by_reason: dict[str, list[str]] = {}
    for clip in human.kept:
        # A reason that names its own package and clip would never repeat.
        reason = clip.reason if clip.reason.startswith("it ") else "it can't be read."
        by_reason.setdefault(reason, []).append(clip.name)
    for reason, names in by_reason.items():
        yield f"Kept Native's {listed(names)}: {reason}"
