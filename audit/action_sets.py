"""Action sets, with what each inherits."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from race_xml import Document, Element

HUMAN_PREFIX = "as_human"
HUMAN_SET = "as_human_warrior"
HUMAN_SKELETON = "human_skeleton"
MELEE_FAMILIES = ("act_release_", "act_quick_release_", "act_blocked_", "act_quick_blocked_")


@dataclass(frozen=True, eq=False)
class ActionSet:
    id: str
    element: Element
    base: "ActionSet | None"

    @cached_property
    def chain(self) -> list["ActionSet"]:
        """Itself, then each set that it inherits from."""
        chain = [self]
        while chain[-1].base:
            chain.append(chain[-1].base)
        return chain

    @property
    def whole(self) -> bool:
        """Whether every base was found. The human's set stands first, and has none whatever it says."""
        return self.chain[-1].id == HUMAN_SET or not self.chain[-1].element.get("base_set")

    def get(self, attribute: str) -> str:
        return next(filter(None, (link.element.get(attribute) for link in self.chain)), "")

    @property
    def skeleton(self) -> str:
        return self.get("skeleton")

    @cached_property
    def own(self) -> dict[str, Element]:
        """Its own bindings by action. One with no clip binds nothing."""
        return {row.get("type", ""): row for row in self.element.iterchildren("action") if row.get("animation")}

    def binding(self, action: str) -> Element | None:
        return next((link.own[action] for link in self.chain if action in link.own), None)

    def clip(self, action: str) -> str:
        row = self.binding(action)
        return "" if row is None else row.attrib["animation"]


@dataclass(frozen=True)
class Binding:
    set: ActionSet
    action: str
    clip: str
    element: Element


class ActionSets:
    """The game reads sets in order, so a base is looked up among the earlier ones."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.by_id: dict[str, ActionSet] = {}
        for element in document.root.iterchildren("action_set"):
            name = element.get("id", "")
            self.by_id.setdefault(name, ActionSet(name, element, self.by_id.get(element.get("base_set") or "\0")))
        self._lacks: dict[tuple[ActionSet, ActionSet], list[str]] = {}

    def __iter__(self) -> Iterator[ActionSet]:
        return iter(self.by_id.values())

    def get(self, name: str) -> ActionSet | None:
        return self.by_id.get(name) if name else None

    @cached_property
    def human_suffixes(self) -> list[str]:
        """What follows the prefix in each human set's name, such as `_female_warrior`."""
        return [name.removeprefix(HUMAN_PREFIX) for name in self.by_id if name.startswith(f"{HUMAN_PREFIX}_")]

    @cached_property
    def pairs(self) -> set[tuple[str, str]]:
        """Every action with every clip that some set binds to it."""
        return {(action, row.attrib["animation"]) for found in self for action, row in found.own.items()}

    def lacks(self, action_set: ActionSet, model: ActionSet) -> list[str]:
        """The actions that `model` binds or inherits, and `action_set` does not."""
        top = action_set.chain[-1]
        for link in model.chain:  # The two big sets at the tops of the chains are compared only once.
            if (top, link) not in self._lacks:
                self._lacks[top, link] = [action for action in link.own if action not in top.own]
        lacking = dict.fromkeys(action for link in reversed(model.chain) for action in self._lacks[top, link])
        for link in action_set.chain[:-1]:
            for action in lacking.keys() & link.own.keys():
                del lacking[action]
        return list(lacking)
