"""The pipeline: model -> reframe -> physics -> morphs -> clips -> packages and XML -> read back -> audit, preview."""

from dataclasses import dataclass, replace
from pathlib import Path

from physics.fitting import fit_physics
from physics.monster import measure_monster
from race_xml.game import Game
from race_xml.generate import generate_module
from race_xml.spec import RaceSpec
from racekit.api.auditing import audit_modules
from racekit.bone_map import bone_map, doubt_notes
from racekit.delivered import read_race
from racekit.donor import find_donor
from racekit.module_folder import kept_note, place_module
from racekit.plans import Plan
from racekit.preview.picture import draw_picture
from racekit.recipe import BodyRecipe, Recipe
from racekit.results import BodyFigures, BuildResult, RaceReport
from racekit.whole_body import whole_body
from racekit.written_body import written_body
from reframe.firm_face import with_firm_face
from reframe.fists import with_fists
from rig.files import write_file
from rig.human import HUMAN_SCALE
from rig.progress import Progress
from tpactool.bodies import body_items
from tpactool.index import AssetIndex
from tpactool.items import Item
from tpactool.layout import module_chunks
from tpactool.skeletons import skeleton_item
from tpactool.versions import RecordVersions, versions_of


@dataclass(frozen=True, eq=False)
class Race:
    """A race in memory: what its XML must say, and what goes into its package."""

    spec: RaceSpec
    items: tuple[Item, ...] = ()
    figures: BodyFigures | None = None
    notes: tuple[str, ...] = ()


def build_module(plan: Plan, game: Game | None, force: bool, progress: Progress) -> BuildResult:
    folder, recipes = plan.folder, plan.recipes
    module, output = folder.name, recipes[0].output
    races = [make_race(recipe, module, game) for recipe in recipes]

    xml = generate_module(module, [race.spec for race in races], game, output.xml)
    items = [item for race in races for item in race.items]
    versions = versions_of(AssetIndex.of_modules([game.native.folder])) if game else RecordVersions()
    packages = module_chunks(module, items, versions) if items else {}
    files = {name: [data] for name, data in xml.files.items()} | packages
    kept = place_module(files, [recipe.id for recipe in recipes], folder, force)

    delivered = AssetIndex.of_modules([folder])
    pictures = [f"preview_{recipe.id}.png" if output.module else "preview.png" for recipe in recipes]
    reports = tuple(_report(race, delivered, folder.parent / name) for race, name in zip(races, pictures, strict=True))
    audit = audit_modules([folder], game=game, search=False, with_enabled=False)
    return BuildResult(
        folder, str(game.version) if game else None, xml.form, reports, (*xml.notes, *kept_note(kept, folder)), audit
    )


def make_race(recipe: Recipe, module: str, game: Game | None) -> Race:
    race = Race(RaceSpec(recipe.id, recipe.name, recipe.scale, monster=recipe.monster, sets=recipe.output.sets))
    if recipe.body:
        race = _with_body(race, recipe, recipe.body, module, game)
    return race


def _with_body(race: Race, recipe: Recipe, settings: BodyRecipe, module: str, game: Game | None) -> Race:
    written = written_body(settings, recipe.scale)
    scale = written.size.agent_scale
    body = with_firm_face(with_fists(written.reframed))

    donor = find_donor(Path(recipe.physics.donor) if recipe.physics.donor else None, game.folder if game else None)
    fitted = fit_physics(body, donor, scale)
    measures = measure_monster(body, written.eye, scale)

    slots, metameshes = whole_body(recipe.id, body)
    skeleton = skeleton_item(module, f"{recipe.id}_skeleton", body.skeleton, fitted.physics)
    bones = bone_map(written.reframed)
    return Race(
        replace(
            race.spec,
            scale=HUMAN_SCALE * scale,
            skeleton=skeleton.name,
            body=slots,
            measures={**measures.attributes(), **measures.capsules()},
        ),
        (skeleton, *body_items(module, metameshes, len(body.skeleton))),
        BodyFigures(len(body.triangles), written.size.leg_ratio, bones, donor.source, fitted.coverage),
        (*written.source.model.notes, *written.reframed.notes, *doubt_notes(bones)),
    )


def _report(race: Race, index: AssetIndex, preview: Path) -> RaceReport:
    delivered = read_race(race.spec, index)
    write_file(preview, draw_picture(delivered))
    spec = race.spec
    return RaceReport(
        spec.id,
        spec.display_name,
        delivered.height,
        delivered.min_scale,
        delivered.agent_scale,
        race.figures,
        preview,
        race.notes,
    )
