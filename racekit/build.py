"""The pipeline: model -> reframe -> physics -> meshes -> clips -> packages and XML -> read back -> audit, preview."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from physics.fitting import fit_physics
from physics.monster import measure_monster
from race_xml.game import Game
from race_xml.generate import generate_module
from race_xml.spec import RaceSpec
from racekit.api.auditing import audit_modules
from racekit.bone_map import bone_map, doubt_notes
from racekit.clips.notices import footing_notice, unused_clips_notice
from racekit.donor import find_donor
from racekit.kit_source import kit_source
from racekit.module_folder import kept_note, place_module
from racekit.plans import Plan
from racekit.race import Race, Site
from racekit.recipe import ClipsRecipe, OutputRecipe, Recipe
from racekit.reporting import report_race
from racekit.results import BodyFigures, BuildResult
from racekit.whole_body import whole_body
from racekit.written_body import WrittenBody, written_body
from rig.human import HUMAN, HUMAN_SCALE
from rig.progress import Progress
from tpactool import kinds
from tpactool.bodies import body_items
from tpactool.index import AssetIndex
from tpactool.layout import module_chunks
from tpactool.skeletons import skeleton_item
from tpactool.versions import versions_of


def build_module(plan: Plan, game: Game | None, force: bool, progress: Progress) -> BuildResult:
    folder, output = plan.folder, plan.recipes[0].output
    site = Site(folder.name, game, progress)
    races = [make_race(recipe, site) for recipe in plan.recipes]

    xml = generate_module(site.module, [race.spec for race in races], game, output.xml)
    files = {name: [data] for name, data in xml.files.items()} | _packages(races, output, site)
    kept = place_module(files, [race.spec.id for race in races], folder, force)

    delivered = AssetIndex.of_modules([folder])
    pictures = [folder.with_name(f"preview_{race.spec.id}.png" if output.module else "preview.png") for race in races]
    return BuildResult(
        module=folder,
        game=str(game.version) if game else None,
        xml=xml.form,
        races=tuple(report_race(race, delivered, picture) for race, picture in zip(races, pictures, strict=True)),
        notes=(*xml.notes, *kept_note(kept, folder)),
        audit=audit_modules([folder], game=game, search=False, with_enabled=False),
    )


def make_race(recipe: Recipe, site: Site) -> Race:
    troops = tuple(troop.spec() for troop in recipe.troops)
    race = Race(
        RaceSpec(recipe.id, recipe.name, recipe.scale, monster=recipe.monster, sets=recipe.output.sets, troops=troops)
    )
    written = None
    if recipe.body:
        written = written_body(recipe.body, recipe.scale)
        race = race.plus(notes=written.notes, scale=HUMAN_SCALE * written.size.agent_scale)
        race = _with_skeleton(race, written, recipe.physics.donor, site)
        race = _with_meshes(race, written, site)
    return _with_clips(race, written, recipe.clips, site)


def _with_skeleton(race: Race, written: WrittenBody, donor_package: str | None, site: Site) -> Race:
    body, size = written.body, written.size
    donor = find_donor(Path(donor_package) if donor_package else None, site.game.folder if site.game else None)
    fitted = fit_physics(body, donor, size.agent_scale)
    measures = measure_monster(body, written.eye, size.agent_scale)
    item = skeleton_item(site.module, f"{race.spec.id}_skeleton", body.skeleton, fitted.physics)
    bones = bone_map(written.reframed)
    race = replace(race, figures=BodyFigures(len(body.triangles), size.leg_ratio, bones, donor.source, fitted.coverage))
    return race.plus(
        [item], doubt_notes(bones), skeleton=item.name, measures=measures.attributes() | measures.capsules()
    )


def _with_meshes(race: Race, written: WrittenBody, site: Site) -> Race:
    slots, metameshes = whole_body(race.spec.id, written.body)
    return race.plus(body_items(site.module, metameshes, len(HUMAN)), body=slots)


def _with_clips(race: Race, written: WrittenBody | None, settings: ClipsRecipe | None, site: Site) -> Race:
    if written and not (settings and settings.human_set == "retarget"):
        race = race.plus(notes=[footing_notice(written.body)])
    if settings is None:
        return race.plus(notes=[unused_clips_notice(written.source.model)] if written else [])
    from racekit.clips.building import build_clips

    skeleton = next((item.guid for item in race.items if item.kind == kinds.SKELETON), kinds.HUMAN_SKELETON)
    built = build_clips(
        settings,
        site.module,
        race.spec.id,
        source=written.source if written else None,
        body=written.body if written else None,
        skeleton_guid=skeleton,
        game=site.game,
        index=site.assets,
        progress=site.progress,
    )
    race = race.plus(built.items, built.notes, action_clips=built.action_clips, clip_swaps=built.clip_swaps)
    return replace(race, clips=built.reports)


def _packages(races: Sequence[Race], output: OutputRecipe, site: Site) -> dict[str, Iterable[bytes]]:
    items = [item for race in races for item in race.items]
    if not items:
        return {}
    sources = list(filter(None, map(kit_source, races))) if output.packages == "editor" else None
    return module_chunks(site.module, items, versions_of(site.assets) if site.assets else None, sources)
