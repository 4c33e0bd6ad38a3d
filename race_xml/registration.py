"""A module's SubModule.xml and project.mbproj: no file loads unless one of them lists it."""

from collections.abc import Iterable
from dataclasses import dataclass

from race_xml.files import Element
from race_xml.xslt import node

CAMPAIGNS = ("Campaign", "CampaignStoryMode")
SINGLE_PLAYER = (*CAMPAIGNS, "CustomGame", "EditorGame")  # Where SandBoxCore's cultures, items and faces load.

# The rows of project.mbproj, by file. Native lists its Monsters there as well as in SubModule.xml.
_PROJECT_ROWS = {
    "skins": ("soln_skins", "skin"),
    "action_sets": ("soln_action_sets", "action_set"),
    "monsters": ("soln_monsters", "monster"),
}


@dataclass(frozen=True)
class ManagedFile:
    id: str
    stem: str
    game_types: tuple[str, ...] = ()  # None listed means all.


def submodule(module_id: str, name: str, version: str, depends: Iterable[str], files: Iterable[ManagedFile]) -> Element:
    def row(file: ManagedFile) -> Element:
        types = node("IncludedGameTypes", *(node("GameType", value=game_type) for game_type in file.game_types))
        return node("XmlNode", node("XmlName", id=file.id, path=file.stem), *([types] if file.game_types else []))

    return node(
        "Module",
        node("Id", value=module_id),
        node("Name", value=name),
        node("Version", value=version),
        node("DefaultModule", value="false"),
        node("ModuleCategory", value="Singleplayer"),
        node("ModuleType", value="Community"),
        node("DependedModules", *(node("DependedModule", Id=other) for other in depends)),
        node("SubModules"),
        node("Xmls", *map(row, files)),
    )


def project() -> Element:
    rows = (node("file", id=i, name=f"ModuleData/{stem}.xml", type=kind) for stem, (i, kind) in _PROJECT_ROWS.items())
    return node("base", *rows, type="solution")
