"""A made-up SandBox for the made-up install, and a judge of campaigns that knows nothing of how racekit writes them."""

from copy import deepcopy
from pathlib import Path

from lxml import etree
from lxml.builder import E

from tests.support.game import make_game, make_module
from tests.support.xml import by_id, flat, load

CAMPAIGNS = ("Campaign", "CampaignStoryMode")
IDS = {
    "troops": "NPCCharacters", "rosters": "EquipmentRosters", "cultures": "SPCultures", "heroes": "Heroes",
    "clans": "Factions", "kingdoms": "Kingdoms", "settlements": "Settlements", "parties": "partyTemplates",
    "skills": "SkillSets", "strings": "GameText", "items": "Items", "body_properties": "BodyProperties",
}  # fmt: skip
_TYPES = {
    "NPCCharacter": "NPCCharacters", "EquipmentRoster": "EquipmentRosters", "Culture": "SPCultures", "Hero": "Heroes",
    "Faction": "Factions", "Kingdom": "Kingdoms", "Settlement": "Settlements", "PartyTemplate": "partyTemplates",
    "SkillSet": "SkillSets", "Item": "Items", "BodyProperty": "BodyProperties",
}  # fmt: skip
ARMOUR = ("Head", "Body", "Leg", "Gloves", "Cape")


def manifest(name, stems, depends, game_types=CAMPAIGNS):
    def row(stem):
        types = E.IncludedGameTypes(*(E.GameType(value=kind) for kind in game_types))
        return E.XmlNode(E.XmlName(id=IDS[stem], path=stem), types)

    needs = E.DependedModules(*(E.DependedModule(Id=other) for other in depends))
    return E.Module(E.Name(value=name), E.Id(value=name), E.Version(value="v1.0.0"), needs, E.Xmls(*map(row, stems)))


def make_campaign(folder, version="v1.3.4"):
    """The made-up install with two kingdoms and some looters. Before v1.3 it has the older lists and attributes."""
    folder, is_old = make_game(folder, version), version < "v1.3"
    cultures = E.SPCultures(*(_culture(name, is_old) for name in ("empire", "sturgia")))
    cultures.append(E.Culture(id="looters", is_bandit="true", can_have_settlement="false"))
    cultures.append(E.Culture(id="raiders", is_bandit="true", can_have_settlement="true"))
    etree.ElementTree(cultures).write(Path(folder, "Modules/SandBoxCore/ModuleData/cultures.xml"))
    documents = _documents(is_old)
    files = {f"ModuleData/{stem}.xml": root for stem, root in documents.items()}
    make_module(folder / "Modules/SandBox", files | {"SubModule.xml": manifest("Sandbox", documents, ["SandBoxCore"])})
    return folder


def _culture(name, is_old):
    def templates(tag, *ids):
        return E(tag, *(E.template(name=f"NPCCharacter.{each}") for each in ids))

    return E.Culture(
        E.male_names(E.name(name="{=m}Olaf")),
        E.female_names(E.name(name="{=f}Helga")),
        E.possible_clan_banner_icon_ids(E.icon(id="101")),
        templates("basic_mercenary_troops", "sellsword"),
        *([templates("notable_and_wanderer_templates", f"wanderer_{name}")] if is_old else []),
        {} if is_old else {"default_stealth_equipment_roster": "EquipmentRoster.sneaking"},
        id=name,
        basic_troop="NPCCharacter." + {"empire": "imperial_recruit", "sturgia": "sturgian_recruit"}[name],
        townsman=f"NPCCharacter.townsman_{name}",
        townswoman=f"NPCCharacter.townswoman_{name}",
    )


def _documents(is_old):
    def outfit(tag, row, civilian=False, **slots):
        rows = (E(row, slot=slot, id=item if item == "hide_mitts" else f"Item.{item}") for slot, item in slots.items())
        return E(tag, *rows, {"civilian": "true"} if civilian else {})

    def roster(name, *flags, **attributes):
        battle = outfit("EquipmentSet", "Equipment", Item0="short_sword", Body="ring_shirt", Gloves="hide_mitts")
        civilian = outfit("EquipmentSet", "Equipment", True, Body="town_robe", Head="iron_cap")
        return E.EquipmentRoster(battle, civilian, *flags, id=name, **attributes)

    def person(name, culture, job, wears=None, key=None, **attributes):
        face = E.BodyProperties(key=key * 128, age="30") if key else E.face_key_template(value=RANGE)
        shared = [E.EquipmentRoster(), E.EquipmentSet(id=wears or ""), E.EquipmentSet(id=wears or "", civilian="true")]
        own = [outfit("EquipmentRoster", "equipment", civilian, Body="wool_tunic") for civilian in (False, True)]
        return E.NPCCharacter(
            E.face(face), E.Equipments(*(shared if wears else own)),
            id=name, name=name, culture=f"Culture.{culture}", occupation=job, **attributes,
        )  # fmt: skip

    def clan(name, culture, *children, **attributes):
        home = {"initial_posX": "1", "initial_posY": "2"} if is_old else {HOME: "Settlement.town_S2"}
        return E.Faction(*children, home, id=name, culture=f"Culture.{culture}", banner_key=BANNER, **attributes)

    people, heroes = [person("main_hero", "sturgia", "Lord", is_hero="true")], [E.Hero(id="main_hero")]
    rosters = [roster("sneaking"), roster("scholar", E.Flags(IsWandererEquipment="true"), culture="Culture.empire")]
    clans, kingdoms, towns = [], [], []
    for name, town, town_name, keys in (
        ("empire", "town_E1", "Zeon", "1234"),
        ("sturgia", "town_S2", "Balgard", "5678"),
    ):
        for n, key in enumerate(keys):
            sex = {"is_female": str(n % 2 == 1).lower(), "is_hero": "true", "age": "40"}
            people.append(person(f"lord_{name}_{n}", name, "Lord", f"noble_{name}", key, **sex))
            heroes.append(E.Hero(id=f"lord_{name}_{n}", faction=f"Faction.clan_{name}"))
        people += [person(f"{job}_{name}", name, "Townsfolk") for job in ("townsman", "townswoman")]
        people.append(person(f"wanderer_{name}", name, "Wanderer", "scholar", is_template="true", voice="curt"))
        flags = E.Flags(IsNobleTemplate="true", IsMediumTemplate="true")
        rosters += [roster(f"{k}_{name}", deepcopy(flags), culture=f"Culture.{name}") for k in ("noble", "young")]
        rosters.append(roster(f"child_education_equipments_stage_1_{name}"))
        kingdoms.append(E.Kingdom(id=name, name=f"{{=k}}The {name.title()} Realm", culture=f"Culture.{name}"))
        clans.append(clan(f"clan_{name}", name, super_faction=f"Kingdom.{name}", is_noble="true"))
        place = {"name": f"{{=t}}{town_name}", "posX": "10", "posY": "20", "owner": f"Faction.clan_{name}"}
        towns.append(E.Settlement(E.Components(E.Town()), place, id=town, culture=f"Culture.{name}"))
    people += [person("looter", "looters", "Bandit"), person("sellsword", "raiders", "Mercenary")]
    clans.append(clan("looters", "looters", is_bandit="true", default_party_template="PartyTemplate.looters_template"))
    clans.append(clan("boars", "empire", is_minor_faction="true", is_clan_type_mercenary="true", color="FF102030"))
    band = E.stacks(E.PartyTemplateStack(min_value="4", max_value="36", troop="NPCCharacter.looter"))
    return {
        "troops": E.NPCCharacters(*people),
        "rosters": E.EquipmentRosters(*rosters),
        "heroes": E.Heroes(*heroes),
        "clans": E.Factions(*clans),
        "kingdoms": E.Kingdoms(*kingdoms),
        "settlements": E.Settlements(*towns),
        "parties": E.partyTemplates(E.MBPartyTemplate(band, id="looters_template")),
        "skills": E.SkillSets(E.SkillSet(id="plain")),
        "strings": E.strings(E.string(id="hello", text="Hello")),
    }


RANGE, HOME = "BodyProperty.fighter_empire", "initial_home_settlement"
BANNER = "11.12.13.1528.1528.764.764.1.0.0.400.5.5.500.500.764.764.0.0.0"


class Played:
    """The documents that a campaign loads with these modules."""

    def __init__(self, game, folders=(), game_type="Campaign"):
        documents = {xml_id: load(game, folders, xml_id, game_type) for xml_id in IDS.values()}
        assert [problem for document in documents.values() for problem in document.problems] == []
        self.rows = {xml_id: by_id(document.root) for xml_id, document in documents.items()}
        self.people, self.rosters, self.items = (self.rows[IDS[stem]] for stem in ("troops", "rosters", "items"))

    def dangling(self):
        """Every reference that names nothing."""
        parts = (part for rows in self.rows.values() for row in rows.values() for part in row.iter("*"))
        found = set()
        for part in parts:
            references = (value.partition(".") for name, value in part.items() if name != "text")
            found |= {(k, name) for k, _, name in references if k in _TYPES and name not in self.rows[_TYPES[k]]}
            if part.tag == "EquipmentSet" and part.get("id") and part.get("id") not in self.rosters:
                found |= {("EquipmentSet", part.get("id"))}
        return found

    def outfits(self, owner, civilian=None):
        """Of a character or a roster, each as its items by slot."""

        def wanted(outfit, kind=civilian):
            return kind is None or (outfit.get("civilian") == "true") == kind

        outfits = list(filter(wanted, owner.xpath("Equipments/EquipmentRoster|EquipmentSet")))
        for reference in filter(wanted, owner.findall("Equipments/EquipmentSet")):
            shared = self.rosters.get(reference.get("id"), reference).findall("EquipmentSet")
            outfits += [outfit for outfit in shared if wanted(outfit, reference.get("civilian") == "true")]
        rows = ([*outfit.findall("*[@slot]"), *owner.findall("Equipments/equipment")] for outfit in outfits)
        return [{row.get("slot"): row.get("id").removeprefix("Item.") for row in outfit} for outfit in rows]

    def armour(self, owner):
        return [self.items[item] for outfit in self.outfits(owner) for slot, item in outfit.items() if slot in ARMOUR]

    def hero_rosters(self, culture):
        """Those from which the game dresses the culture's heroes by itself."""
        named = [value.partition(".")[2] for value in self.rows["SPCultures"][culture].values() if "Roster." in value]
        return [
            roster
            for key, roster in self.rosters.items()
            if (roster.get("culture") == f"Culture.{culture}" and roster.find("Flags") is not None)
            or ("education" in key and key.endswith(culture))
            or key in named
        ]

    def changed_from(self, other):
        """By document, the ids of the other's elements that are different here."""
        changes = {
            xml_id: {key for key, row in rows.items() if flat(row) != flat(self.rows[xml_id][key])}
            for xml_id, rows in other.rows.items()
        }
        return {xml_id: keys for xml_id, keys in changes.items() if keys}
