"""Which action sets an add-on changes or adds, so that an adopted race plays its clips and nobody else does."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from audit import ActionSet, Monster
from race_xml import MAX_SET_ID, MONSTER_SUFFIXES, Element, SetChange
from racekit.inputs.adopted import Adopted
from racekit_common import listed

_HUMAN, _COMBAT = "as_human", "as_human_warrior"
_ATTRIBUTES = ("action_set", "female_action_set")


@dataclass(frozen=True, eq=False)
class _Planned:
    id: str
    base: str | None = None  # of a new one
    own: tuple[Element, ...] = ()  # the rows that it has or, if it is new, starts with
    above: ActionSet | None = None  # what it inherits from a set that is not the race's to change

    @property
    def inherited(self) -> list[Element]:
        rows = {row: None for link in (self.above.chain if self.above else ()) for row in link.own}
        own = {row.get("type") for row in self.own}
        found = (self.above.binding(action) for action in rows if action not in own) if self.above else ()
        return [row for row in found if row is not None]


@dataclass(frozen=True, eq=False)
class SetFamily:
    adopted: Adopted
    completed: bool  # It gets the sets of towns, the map and the face editor that it lacks.

    @cached_property
    def monsters(self) -> list[Monster]:
        return list(filter(None, (self.adopted.home.monsters.get(self.adopted.id + end) for end in MONSTER_SUFFIXES)))

    @property
    def prefix(self) -> str:
        return f"as_{self.adopted.monster.root_id}" if self.adopted.monster else _HUMAN

    @cached_property
    def _players(self) -> dict[str, list[str]]:
        """For each set, the other Monsters that name it."""
        players: dict[str, list[str]] = {}
        for monster in self.adopted.home.monsters:
            for name in () if monster in self.monsters else {monster.get(each) for each in _ATTRIBUTES}:
                players.setdefault(name, []).append(monster.id)
        return players

    def _is_named_for_it(self, name: str) -> bool:
        """as_uruk_hai_warrior is uruk_hai's, and not uruk's."""
        races = {self.adopted.id, "human", *self.adopted.home.races}
        return max((r for r in races if f"{name}_".startswith(f"as_{r}_")), key=len, default="") == self.adopted.id

    def _is_on_its_skeleton(self, found: ActionSet) -> bool:
        return (found.skeleton or "human_skeleton") == self.adopted.skeleton_name

    @cached_property
    def _own(self) -> list[ActionSet]:
        named = {monster.get(each) for monster in self.monsters for each in _ATTRIBUTES}
        alone = {name for name in named if name not in self._players and not name.startswith(_HUMAN)}
        sets = (found for found in self.adopted.home.sets if found.id in alone or self._is_named_for_it(found.id))
        return list(filter(self._is_on_its_skeleton, sets))

    @cached_property
    def _borrowed(self) -> dict[str, _Planned]:
        """For each set that its Monsters share with others, a new one that inherits from it."""
        sets, own, made = self.adopted.home.sets, {found.id for found in self._own}, dict[str, _Planned]()
        for name in (monster.get(each) for monster in self.monsters for each in _ATTRIBUTES):
            found = sets.get(name)
            if name not in own and name not in made and (self._is_on_its_skeleton(found) if found else name == _COMBAT):
                role = next((end for end in ("female_warrior", "warrior", "child") if name.endswith(end)), "set")
                taken, wanted = {*sets.by_id, *(each.id for each in made.values())}, f"as_{self.adopted.id}_{role}"
                while wanted in taken:
                    wanted += "_2"
                made[name] = _Planned(wanted, name, above=found)
        return made

    @cached_property
    def _combat(self) -> str:
        name = self.adopted.monster.get("action_set") if self.adopted.monster else ""
        return self._borrowed[name].id if name in self._borrowed else name

    @cached_property
    def added(self) -> list[_Planned]:
        """Copies of the human's sets that it lacks. A Monster based on the human's uses the human's own."""
        home, planned = self.adopted.home, {each.id for each in self._borrowed.values()}
        if not (self.completed and home.scope.game and self.prefix == f"as_{self.adopted.id}"):
            return []
        if not (self._combat in planned or home.sets.get(self._combat)):
            return []

        def renamed(name: str) -> str:
            return self.prefix + name.removeprefix(_HUMAN)

        added = []
        for human in (found for found in home.scope.native_sets if found.id.startswith(f"{_HUMAN}_")):
            base = human.base.id if human.base else _COMBAT
            rows = () if human.id == _COMBAT else tuple(human.own.values())
            added.append(_Planned(renamed(human.id), self._combat if base == _COMBAT else renamed(base), rows))
        names = {each.id for each in added}
        if (hers := f"{self.prefix}_female_poses") not in names and f"{self.prefix}_poses" in names:
            added.append(_Planned(hers, f"{self.prefix}_poses"))  # The game asks for it, although Native lacks it.
        return [a for a in added if a.id not in planned and not home.sets.get(a.id) and len(a.id) <= MAX_SET_ID]

    @cached_property
    def _unbound(self) -> list[Element]:
        """The human's rows for the actions that a standalone set lacks, as one from an older game does."""
        combat, human = self.adopted.combat_set, self.adopted.home.sets.get(_COMBAT)
        if not (combat and human and combat.whole):
            return []
        return [row for action, row in human.own.items() if combat.binding(action) is None]

    @cached_property
    def filled(self) -> list[Element]:
        """Those that it gets even with no new clip, since it plays mostly the human's anyway."""
        combat, human = self.adopted.combat_set, self.adopted.home.sets.get(_COMBAT)
        if not (self.completed and self._unbound and combat and human):
            return []
        shared = sum(combat.clip(action) == human.clip(action) for action in human.own)
        return self._unbound if 2 * shared > len(human.own) else []

    @cached_property
    def _planned(self) -> list[_Planned]:
        own = (
            _Planned(found.id, None, tuple(found.own.values()), None if found.base in self._own else found.base)
            for found in self._own
        )
        return [*own, *self._borrowed.values(), *self.added]

    @cached_property
    def clips(self) -> set[str]:
        """All that it plays."""
        rows = (row for each in self._planned for row in (*each.own, *each.inherited))
        return {row.attrib["animation"] for row in (*rows, *self._unbound)}

    def changes(self, actions: Mapping[str, str], swaps: Mapping[str, str]) -> Iterator[SetChange]:
        """`actions` gives clips to actions, and `swaps` replaces the human's clips. Its own stay."""

        def clip(row: Element) -> str | None:
            return actions.get(row.get("type", "")) or swaps.get(row.attrib["animation"])

        def rebound(row: Element) -> dict[str, str]:
            return {**dict(row.items()), "animation": clip(row) or row.attrib["animation"]}

        for each in self._planned if actions or swaps or self.added or self.filled else ():
            inherited = each.inherited
            rows = [rebound(row) for row in inherited if clip(row)]
            if each.id == self._combat:
                rows += [rebound(row) for row in self._unbound if self.filled or clip(row)]
                bound = {row.get("type") for row in (*each.own, *inherited, *self._unbound)}
                rows += [{"type": action, "animation": actions[action]} for action in actions if action not in bound]
            if each.base:
                yield SetChange(each.id, each.base, rows=(*map(rebound, each.own), *rows))
                continue
            change = SetChange(each.id, clips={row.get("type", ""): new for row in each.own if (new := clip(row))})
            if change.clips or rows:
                yield replace(change, rows=tuple(rows))

    def monster_sets(self, changed: bool) -> dict[str, dict[str, str]]:
        """For each of its Monsters, the new sets that take the place of shared ones."""
        new = self._borrowed if changed else {}
        return {m.id: {a: new[m.get(a)].id for a in _ATTRIBUTES if m.get(a) in new} for m in self.monsters}

    def notes(self) -> Iterator[str]:
        """Who else gets the new clips, and who does not."""
        if sharing := list(dict.fromkeys(id for found in self._own for id in self._players.get(found.id, ()))):
            yield f"The new clips also go to {listed(sharing)}: that module gives them the same action sets."
        named = dict.fromkeys(monster.get(each) for monster in self.monsters for each in _ATTRIBUTES)
        sets = filter(None, map(self.adopted.home.sets.get, named))
        for found in (found for found in sets if not self._is_on_its_skeleton(found)):
            yield f"Its set {found.id} is on another skeleton, {found.skeleton}, so it gets no new clips."
