"""What is timed. A job is made anew for each run, in an empty folder that is also the run's working folder."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import racekit
from benchmarks.inputs import REAL_CLIPS, Inputs, copy_folder, real
from tests.support.real_data import DATA, rig_file

_TAKE_MANY = ("install_races", "uninstall_races", "refit_armour", "retarget_clips")
BODIES = {"5,000 triangles, 1K maps": (5000, 1024), "50,000, 2K": (50_000, 2048), "500,000, 4K": (500_000, 4096)}


@dataclass(frozen=True)
class Job:
    words: tuple[object, ...]  # after `racekit`
    function: str | None = None  # of the API
    arguments: tuple[object, ...] = ()
    options: dict[str, object] = field(default_factory=dict)
    blender: tuple[object, ...] = ()  # a script's name and its arguments
    codes: tuple[int, ...] = (0,)


@dataclass(frozen=True)
class Case:
    command: str
    input: str
    job: Callable[[Path], Job]


def job_of(command: str, function: str, *arguments: object, blender: tuple[object, ...] = (), **options: object) -> Job:
    """A command whose words follow from the call's arguments."""
    words = [*command.split(), *arguments]
    if function in _TAKE_MANY:
        arguments = (list(arguments),)
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        words += [flag] if value is True else [flag, value]
    return Job(tuple(words), function, arguments, options, blender, (0, 1) if command.startswith("audit") else (0,))


def cases(files: Inputs) -> Iterator[Case]:
    yield Case("--help", "", lambda _: Job(("--help",)))
    yield Case("explain", "one rule", lambda _: job_of("explain", "explain_rule", "monster-variant-missing"))
    yield Case("doctor", "40,000 assets", lambda _: job_of("doctor", "diagnose", game=files.game_with_races(10)))
    yield Case("new", "no body", lambda _: job_of("new", "new_race", "giant", scale=1.9))
    yield Case("new", "the preset `hill_troll`", lambda _: job_of("new", "new_race", "troll", body="hill_troll"))
    yield Case(
        "new",
        "`Orc.gltf` (real)",
        lambda _: job_of("new", "new_race", "orc", body=real(rig_file("Orc.gltf")), game=files.game()),
    )
    for label, size in BODIES.items():
        yield from _on_a_body(files, label, *size)
    yield from _beside_blender(files)
    yield from _generating(files)
    yield from _clips(files)
    yield from _batches(files)
    yield from _audits(files)
    yield from _packages(files)


def _on_a_body(files: Inputs, label: str, triangles: int, side: int) -> Iterator[Case]:
    def model(suffix: str = ".glb") -> Path:
        return files.body(triangles, side, suffix)

    def race(packages: str = "published") -> Path:
        return files.race(triangles, side, packages)

    def module(packages: str = "published") -> Path:
        return race(packages) / "build" / racekit.load_recipe(race(packages)).id

    def preview(_: Path) -> Job:
        racekit.build_race(race())
        return job_of("preview", "preview_race", race())

    def physics(_: Path) -> Job:
        package = next(module().rglob("*.tpac"))
        return job_of("physics", "fill_physics", package, output="out.tpac", force=True)

    jobs: dict[str, Callable[[Path], Job]] = {
        "new": lambda _: job_of("new", "new_race", "elf", body=model()),
        "preview": preview,
        "physics": physics,
        "refit": lambda _: job_of("refit", "refit_armour", files.armour(1), to=race(), output="out"),
        "morphs face": lambda _: job_of("morphs face", "add_face_channels", model(".fbx"), output="out.fbx"),
        "morphs hands": lambda _: job_of("morphs hands", "add_hand_channels", model(".fbx"), output="out.fbx"),
        "tpac dump": lambda _: job_of("tpac dump", "dump_assets", module()),
        "tpac verify": lambda _: job_of("tpac verify", "verify_packages", module()),
        "tpac extract": lambda _: job_of("tpac extract", "extract_assets", module(), output="out"),
        "tpac pack": lambda _: job_of("tpac pack", "pack_module", module("editor"), output="out.tpac"),
    }
    return (Case(command, label, job) for command, job in jobs.items())


def _beside_blender(files: Inputs) -> Iterator[Case]:
    sources: dict[str, Callable[[], Path]] = {
        "`arnaud.fbx` (real)": lambda: real(rig_file("arnaud.fbx")),
        "5,000 triangles, 1K maps": lambda: files.body(5000, 1024, ".fbx"),
        "90,000, 2K": lambda: files.body(90_000, 2048, ".fbx"),
        "500,000, 4K": lambda: files.body(500_000, 4096, ".fbx"),
    }

    def on(label: str, source: Callable[[], Path]) -> Iterator[Case]:
        def beside(script: str) -> tuple[object, ...]:
            return script, source(), "out.fbx"

        def check(folder: Path) -> Job:
            racekit.add_face_channels(source(), folder / "keyed.fbx", unchanged=True)
            return job_of("morphs check", "check_channels", "keyed.fbx")

        yield Case(
            "reframe",
            label,
            lambda _: job_of(
                "reframe", "reframe_rig", source(), output="out.fbx", blender=beside("blender_reframe.py")
            ),
        )
        yield Case(
            "morphs face --unchanged",
            label,
            lambda _: job_of(
                "morphs face",
                "add_face_channels",
                source(),
                output="out.fbx",
                unchanged=True,
                blender=beside("blender_morphs.py"),
            ),
        )
        yield Case("morphs check", label, check)

    for label, source in sources.items():
        yield from on(label, source)


def _generating(files: Inputs) -> Iterator[Case]:
    for preset in ("goblin", "hill_troll", "serpent"):
        yield Case("body new", f"`{preset}`", lambda _, preset=preset: job_of("body new", "new_body", preset))
    yield Case(
        "body check",
        "`hill_troll`",
        lambda _: job_of("body check", "check_body", files.generated("hill_troll") / "body.json"),
    )


def _clips(files: Inputs) -> Iterator[Case]:
    def into_one_file(target: Path) -> Job:
        source = real(REAL_CLIPS[0])
        blender = ("blender_retarget.py", target, source, "out.fbx")
        return job_of("retarget", "retarget_clips", source, to=target, output="out.fbx", blender=blender)

    def human_set(folder: Path) -> Job:
        race = folder / "race"
        race.mkdir()
        shutil.copy(files.race_with_human_set() / "race.toml", race)
        return job_of("build", "build_race", race, game=files.game_with_clips())

    def audit_human_set(_: Path) -> Job:
        race, game = files.race_with_human_set(), files.game_with_clips()
        return job_of("audit", "audit_modules", race / "build" / race.name, game=game)

    yield Case("retarget", "50 real clips onto a troll", lambda _: into_one_file(files.troll_skeleton(".fbx")))
    yield Case("retarget", "50 real clips onto `human-male.glb`", lambda _: into_one_file(rig_file("human-male.glb")))
    for count in (10, 100, 1000):
        yield Case(
            "retarget",
            f"{count:,} clips, a file each",
            lambda _, count=count: job_of(
                "retarget", "retarget_clips", files.clips(count), to=files.rig(".fbx"), output="out"
            ),
        )
    yield Case("build", "every human clip retargeted (real names)", human_set)
    yield Case("audit", "every human clip retargeted (real names)", audit_human_set)


def _batches(files: Inputs) -> Iterator[Case]:
    def on(label: str, recipes: Callable[[], Path]) -> Iterator[Case]:
        def install(folder: Path) -> Job:
            game = copy_folder(files.game(), folder / "game")
            return job_of("install", "install_races", copy_folder(recipes(), folder / "races"), game=game)

        def again(_: Path) -> Job:
            game = files.game_after_install(recipes().name)
            racekit.install_races([game / "recipes"], game=game)
            return job_of("install", "install_races", game / "recipes", game=game)

        def uninstall(folder: Path) -> Job:
            game = copy_folder(files.game_after_install(recipes().name) / "Modules", folder / "game/Modules").parent
            return job_of("uninstall", "uninstall_races", *(race.name for race in recipes().iterdir()), game=game)

        yield Case("install", label, install)
        yield Case("install", f"{label}, unchanged", again)
        yield Case("uninstall", label, uninstall)

    yield from on("2 races", lambda: files.recipes(2))
    yield from on("20 real bodies", files.real_recipes)
    yield from on("50 races", lambda: files.recipes(50))
    for count in (10, 100):
        yield Case(
            "refit",
            f"{count} pieces of 5,000 vertices",
            lambda _, count=count: job_of(
                "refit", "refit_armour", files.armour(count), to=files.race(5000, 1024, "published"), output="out"
            ),
        )


def _audits(files: Inputs) -> Iterator[Case]:
    def whole(game: Path) -> Job:
        return job_of("audit", "audit_modules", game=game)

    def fix(folder: Path) -> Job:
        module, game = copy_folder(real(DATA / "mods/Alliance"), folder / "Alliance"), files.game()
        return Job(("audit", module, "--fix", "--game", game), "fix_modules", (module,), {"game": game}, codes=(0, 1))

    yield Case(
        "audit",
        "Alliance (real)",
        lambda _: job_of("audit", "audit_modules", real(DATA / "mods/Alliance"), game=files.game()),
    )
    yield Case("audit --fix", "Alliance (real)", fix)
    for count in (10, 50):
        yield Case(
            "audit", f"{count} race mods, 40,000 assets", lambda _, count=count: whole(files.game_with_races(count))
        )
    for count in (5, 50):
        yield Case("audit", f"{count} stylesheet mods", lambda _, count=count: whole(files.game_with_sheets(count)))
        yield Case(
            "audit",
            f"{count} stylesheet mods, as modders write them",
            lambda _, count=count: whole(files.game_with_modders_sheets(count)),
        )

    def log(kind: str) -> Job:
        path, game = files.log(kind, ".txt"), files.game_with_races(10)
        return Job(("audit", "--log", path, "--game", game), "audit_log", (path,), {"game": game}, codes=(0, 1))

    for kind, label in (("repeats", "a few lines repeat"), ("differs", "no two lines alike")):
        yield Case("audit --log", f"200 MB, {label}", lambda _, kind=kind: log(kind))


def _packages(files: Inputs) -> Iterator[Case]:
    for count in (4000, 40_000, 400_000):
        yield Case(
            "tpac list",
            f"{count:,} assets in 150 packages",
            lambda _, count=count: job_of("tpac list", "list_assets", files.tables(count)),
        )
    yield Case(
        "tpac list", "a package of 2 GB", lambda _: job_of("tpac list", "list_assets", files.huge_package(".tpac"))
    )
    for count in (10, 1000):
        yield Case(
            "tpac set-skeleton",
            f"{count:,} masters",
            lambda _, count=count: job_of(
                "tpac set-skeleton",
                "set_master_skeleton",
                files.masters(count, ".tpac"),
                skeleton="human_skeleton",
                output="out.tpac",
            ),
        )
    for side in (30, 130):
        yield Case(
            "tpac tag-head",
            f"{3 * side**2:,} vertices",
            lambda _, side=side: job_of(
                "tpac tag-head",
                "tag_head",
                files.head(side, ".tpac"),
                base="head.0",
                eye="head.1",
                mouth="head.2",
                output="out.tpac",
            ),
        )
