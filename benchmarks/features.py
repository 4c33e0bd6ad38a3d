"""What each recipe table costs in a cold build, and the commands that start from other people's work."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.inputs import Inputs, copy_folder, real, write_recipe
from benchmarks.jobs import Case, Job, job_of
from tests.support.real_data import DATA


def cases(files: Inputs) -> Iterator[Case]:
    for triangles in (10_000, 100_000, 1_000_000):
        yield Case(
            "rig",
            f"{triangles:,} triangles",
            lambda _, n=triangles: job_of("rig", "rig_mesh", files.bare_mesh(n, ".glb"), output="out.fbx"),
        )
    for assets in (40_000, 400_000):
        yield Case("adopt", f"{assets:,} assets", lambda _, n=assets: _adopt(files.game_with_assets(n)))
    for preset in ("dwarf", "orc"):
        yield Case("build", f"the preset `{preset}` in parts, with its woman, child and styles", _preset(files, preset))
    yield from _tables(files)
    for count in (2, 20):
        yield Case("build", f"a module of {count} races", lambda folder, n=count: _shared(files, folder, n))


def _adopt(game: Path) -> Job:
    return Job(
        ("adopt", "race_0", "--race", "race_0", "--game", game), "adopt_race", ("race_0", "race_0"), {"game": game}
    )


def _build(race: Path, game: Path) -> Job:
    return job_of("build", "build_race", race, game=game)


def _preset(files: Inputs, preset: str):
    def job(folder: Path) -> Job:
        race = write_recipe(folder / "race", "body.toml", 'layout = "parts"')
        (race / "body.toml").write_text(f'preset = "{preset}"')
        return _build(race, files.game())

    return job


def _tables(files: Inputs) -> Iterator[Case]:
    def case(label: str, text, model=None, game=files.game) -> Case:
        def job(folder: Path) -> Job:
            body = real(DATA / "bodies" / model) if model else files.body(5000, 1024, ".glb")
            return _build(write_recipe(folder / "race", body, text()), game())

        return Case("build", label, job)

    def each(count: int, table: str) -> str:
        return "".join(table.replace("#", str(number)) for number in range(count))

    yield case("5,000 triangles in parts, as the rows of hair and heroes are", lambda: 'layout = "parts"')
    for count in (2, 20):
        yield case(f"{count} hair files", lambda n=count: f"[looks]\nhair = [{json.dumps(str(files.wigs(n)))}]")
        yield case(f"{count} heroes", lambda n=count: each(n, '[[heroes]]\nid = "race_hero_#"\nname = "Hero #"\n'))
        weapon = '[[weapons]]\nid = "race_club_#"\nsold = true\nfile = {}\n'
        yield case(f"{count} weapons", lambda n=count, w=weapon: each(n, w.format(json.dumps(str(files.club(".glb"))))))
    for cultures in (["sturgia"], ["sturgia", "empire", "vlandia", "battania", "khuzait", "aserai"]):
        label = f"{len(cultures)} culture{'s' * (len(cultures) > 1)} turned, with no refit (real)"
        yield case(
            label,
            lambda c=cultures: f"[campaign]\ncultures = {json.dumps(c)}",
            game=lambda: real(DATA) and files.game(),
        )
    yield case("a cape as cloth (real)", lambda: 'cloth = ["*Cape*"]', "kaykit_knight.glb")
    yield case(
        "`keep_bones`, with every human clip (real)",
        lambda: "keep_bones = true",
        "m2m_kaiju.glb",
        files.game_with_clips,
    )


def _shared(files: Inputs, folder: Path, count: int) -> Job:
    races = copy_folder(files.recipes(count), folder / "races")
    for recipe in races.glob("*/race.toml"):
        recipe.write_text(f'{recipe.read_text()}[output]\nmodule = "Folk"\n')
    return _build(races / "race_0", files.game())
