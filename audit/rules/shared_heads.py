"""The game's cache of faces, which does not tell races apart."""

from collections.abc import Iterator

from audit.loaded import MULTIPLAYER
from audit.report import Faults, Flaw
from audit.rule import CODE, Scope, Topic
from race_xml import BAREHEADED, ITEMS, NAKED, ROSTERS, SKINS, Cover, Element, cover_of, item_of, kind_of, native_covers

topic = Topic("troops", "Heads in battle")

_LAST_WITHOUT_CACHE = (1, 3, 4)


def _covers(scope: Scope, troop: Element, game_type: str) -> Iterator[Cover]:
    """Those that it can have in battle. A helmet that is not found gives none."""
    outfits = [outfit for outfit in troop.iterfind("Equipments/EquipmentRoster") if kind_of(outfit) == "Battle"]
    for reference in troop.iterfind("Equipments/EquipmentSet"):
        if kind_of(reference) == "Battle":
            roster = scope.items(ROSTERS, game_type).get(reference.get("id", ""), reference)
            outfits += [outfit for outfit in roster.iterfind("EquipmentSet") if kind_of(outfit) == "Battle"]
    for outfit in outfits:
        worn = {row.get("slot"): item_of(row) for row in (*outfit.iter("*"), *troop.iterfind("Equipments/*[@slot]"))}
        if not worn.get("Head"):
            yield BAREHEADED if worn.get("Body") else NAKED
        elif (item := scope.items(ITEMS, game_type).get(worn["Head"])) is not None:
            yield cover_of(item.find("ItemComponent/Armor"))


@topic.rule(
    "warning",
    "In games after v1.3.4, soldiers of the two get each other's heads in a large battle.",
    "Give every outfit of the race a Head item, invisible if need be, whose hair_cover_type and beard_cover_type no "
    "other race has together. racekit does so when it builds a race.",
    CODE,
)
def head_shared(scope: Scope) -> Faults:
    """Two soldiers with different races' heads have the same hair and beard cover types.

    Newer games keep heads in a cache by those types. This is a remark up to v1.3.4, which has no such cache, and for a
    module with C#, which may turn the cache off.
    """
    soldiers = [c for c in scope.characters if c.game_type != MULTIPLAYER and not c.lives_in_towns]
    if not any(soldier.own and soldier.race != "human" for soldier in soldiers):
        return
    is_old = scope.require_game().version.numbers[:3] <= _LAST_WITHOUT_CACHE
    has_code = any(m.manifest and m.manifest.root.find("SubModules/SubModule") is not None for m in scope.audited)
    heads = {
        race.get("id"): next((skin.get("face_meta_mesh") for skin in race.iterfind("skin[@gender='0']")), None)
        for race in scope.document(SKINS).root.iterchildren("race")
    }
    soldiers = [soldier for soldier in soldiers if heads.get(soldier.race) not in (None, heads.get("human"))]
    covers = {soldier: sorted({*_covers(scope, soldier.element, soldier.game_type)}) for soldier in soldiers}
    users = {cover: {"human": None} for cover in native_covers()}
    for soldier in soldiers:
        for cover in covers[soldier]:
            users.setdefault(cover, {})[soldier.race] = None
    told: set[str] = set()
    for soldier in (soldier for soldier in soldiers if soldier.own):
        for cover in covers[soldier]:
            other = next((race for race in users[cover] if heads.get(race) != heads[soldier.race]), None)
            if other and told.isdisjoint((soldier.race, other)):
                told.add(soldier.race)
                cause = (
                    f"{soldier.id}, of race {soldier.race}, can have the hair cover {cover.hair} with the beard cover "
                    f"{cover.beard}, as soldiers of race {other} do."
                )
                place = scope.place(soldier.document, soldier.element)
                yield Flaw(soldier.race, place, cause, severity="remark" if is_old or has_code else None)
