"""The recipe's `[[troops]]`."""

from typing import Annotated

from msgspec import Meta, Struct

from race_xml.spec import Armour, CopyTroops, NewTroop, Selection, SwitchTroops, TroopSpec
from rig.errors import RacekitError


class TroopRecipe(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A new troop (`id`), copies of the game's (`copy`), or the game's own made this race (`switch`).

    A plain id in `copy` or `switch` stands for that troop with its whole upgrade tree.
    """

    id: str | None = None
    copy: str | Selection | None = None
    switch: str | Selection | None = None
    armour: Armour = "auto"
    name: str = ""
    like: str = NewTroop.like
    level: Annotated[int, Meta(ge=1, le=100)] | None = None
    culture: str | None = None
    group: str | None = None
    female: bool | None = None
    skills: dict[str, int] = {}
    outfits: tuple[dict[str, str], ...] = ()
    upgrades: tuple[str, ...] = ()

    def spec(self) -> TroopSpec:
        chosen = self.copy or self.switch
        if self.id and not chosen:
            details = (self.level, self.culture, self.group, self.female, self.skills, self.outfits, self.upgrades)
            return NewTroop(self.id, self.name, self.like, *details, self.armour)
        if chosen and self in (
            TroopRecipe(copy=chosen, armour=self.armour),
            TroopRecipe(switch=chosen, armour=self.armour),
        ):
            selection = Selection(trees=(chosen,)) if isinstance(chosen, str) else chosen
            return (CopyTroops if self.copy else SwitchTroops)(selection, self.armour)
        raise RacekitError(
            "A [[troops]] table must have exactly one of id, copy and switch, and only armour goes with the last two.",
            'Write id = "..." for a new troop, or copy = "imperial_recruit", each under its own [[troops]].',
        )
