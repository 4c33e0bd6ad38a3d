"""Refit human armour onto a race."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from race_xml.game import find_game
from race_xml.spec import RaceSpec, WholeBody
from race_xml.wardrobe import Wardrobe
from racekit.errors import Failure
from racekit.race import Site
from racekit.recipe import Recipe, load_recipe, recipe_file
from racekit.wardrobe.assets import borrowed_materials_note
from racekit.wardrobe.batch import tailor_all
from racekit.wardrobe.output import write_pieces
from racekit.wardrobe.reports import PieceReport
from racekit.wardrobe.settings import PieceRecipe
from racekit.wardrobe.sources import SUFFIXES, Rack
from racekit.wardrobe.wearer import Wearer
from racekit.written_body import written_body, written_female
from rig.errors import RacekitError
from rig.files import file_errors
from rig.human import HUMAN_SCALE
from rig.progress import Progress, no_progress

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class RefitResult:
    race: str
    output: Path
    files: tuple[Path, ...]
    pieces: tuple[PieceReport, ...]
    failures: tuple[Failure, ...]
    notes: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.failures


@file_errors()
def refit_armour(
    armour: StrPath | Iterable[StrPath],
    to: StrPath,
    output: StrPath | None = None,
    *,
    slot: str | None = None,
    drawn_for: Sequence[float] | None = None,
    game: StrPath | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> RefitResult:
    """Refit files, folders, the game's item ids, "culture:ID" and "troop:ID" onto the race in the folder `to`.

    `output` is a folder (default: `refitted` in the race's) or one .tpac, .fbx or .glb. With `slot`, the files
    are rigid pieces for that slot of a Blobber body. A piece that fails is listed, and the rest are written.
    """
    recipe, found = load_recipe(to), find_game(game)
    output = Path(output) if output else recipe_file(to).parent / "refitted"
    site = Site(recipe.output.module or recipe.id, found, progress)
    wardrobe = Wardrobe(found) if found else None
    rack, rigid = Rack(), _rigid_recipe(slot, drawn_for)
    for name in [armour] if isinstance(armour, str | os.PathLike) else armour:
        _add(rack, os.fspath(name), rigid, wardrobe, site, output)
    if not rack.pieces:
        return RefitResult(recipe.id, output, (), (), tuple(rack.failures), ())

    man = written_body(recipe.body, recipe.scale) if recipe.body else None
    woman = written_female(recipe.female, man, recipe.scale or HUMAN_SCALE) if recipe.female else None
    wearer = Wearer(recipe.id, site.module, man, woman, site.assets)
    done, failures = tailor_all(rack.pieces, wearer, progress)
    files = write_pieces(done, output, wearer, _spec(recipe), wardrobe, force) if done else []
    reports, notes = (each.report for each in done), borrowed_materials_note(done, site.assets)
    return RefitResult(recipe.id, output, tuple(files), tuple(reports), (*rack.failures, *failures), tuple(notes))


def _rigid_recipe(slot: str | None, drawn_for: Sequence[float] | None) -> PieceRecipe | None:
    if drawn_for and not (slot and len(drawn_for) == 3 and all(0 < side <= 10 for side in drawn_for)):
        raise RacekitError(
            "The size that a piece was drawn for is three lengths in metres, and goes with a slot.",
            "Write it like: --slot helmet --drawn-for 0.2 0.24 0.26",
        )
    size = (drawn_for[0], drawn_for[1], drawn_for[2]) if drawn_for else None
    return PieceRecipe(file="", blobber_slot=slot, drawn_for=size) if slot else None


def _add(rack: Rack, name: str, rigid: PieceRecipe | None, wardrobe: Wardrobe | None, site: Site, output: Path) -> None:
    kind, _, rest = name.partition(":")
    if kind in ("culture", "troop"):
        rack.add_named(wardrobe, site.assets, **{f"{kind}s": [rest]})
    elif rigid or Path(name).exists() or Path(name).suffix.lower() in SUFFIXES or set(name) & set("/\\*?"):
        rack.add_files(name, rigid, skipped=[] if Path(name).is_file() else [output])
    else:
        rack.add_named(wardrobe, site.assets, items=[name])


def _spec(recipe: Recipe) -> RaceSpec:
    """As much of the race as its items depend on."""
    is_whole = any(body and body.layout == "whole" for body in (recipe.body, recipe.female))
    skeleton = f"{recipe.id}_skeleton" if recipe.body and recipe.body.skeleton == "own" else None
    body = WholeBody(f"{recipe.id}_body", f"{recipe.id}_hidden") if is_whole else None
    return RaceSpec(recipe.id, recipe.name, skeleton=skeleton, body=body)
