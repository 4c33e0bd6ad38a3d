"""Whatever a user does, in whatever order: nothing of theirs is lost, and the game gets only what was audited."""

import itertools
import os
import shutil
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest.mock import MagicMock, patch

from hypothesis import Phase, settings, strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from lxml import etree

import racekit
from racekit.module.swap import finish_interrupted
from rig.formats.files import write_model
from tests.support.game import make_game
from tests.support.garments import boots, helmet, worn
from tests.support.races import snapshot, write_race

PLACES = st.sampled_from(["build", "game"])
FORCES = st.booleans()
RECIPE = '[monster]\nhit_points = {}\n[output]\nmodule = "horde"'


class Killed(BaseException):
    pass


class ModuleLife(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.root = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.stack.enter_context(patch.dict(os.environ, RACEKIT_BACKUPS=str(self.root / "backups")))
        self.stack.enter_context(
            patch("racekit.preview.picture.draw_picture", return_value=b"")
        )  # most of a build's time
        self.game, self.project = make_game(self.root / "game"), self.root / "project"
        self.modules = {"build": self.project / "build/horde", "game": self.game / "Modules/horde"}
        self.numbers = itertools.count(101)
        self.races = {"zed": write_race(self.project, "zed", RECIPE.format(100))}
        self.written = []  # each piece of text that the user typed
        self.order = []  # the game's races
        self.asked = []  # those that may leave

    def teardown(self):
        self.stack.close()

    def mark(self):
        self.written.append(f"mine-{next(self.numbers)}".encode())
        return self.written[-1]

    @property
    def race(self):
        return next(iter(self.races.values()))

    @initialize()
    def start(self):
        self.install(force=False, drop=False)

    @rule(force=FORCES, archive=st.booleans())
    def build(self, force, archive):
        before = snapshot(self.modules["build"])
        if racekit.build_races([self.race], game=self.game, force=force, archive=archive).failures:
            assert snapshot(self.modules["build"]) == before

    @rule(force=FORCES, drop=st.booleans())
    def install(self, force, drop):
        self.asked = [race for race in self.order if drop and race not in self.races]
        finish_interrupted(self.modules["game"])
        before = snapshot(self.game)
        batch = racekit.install_races([self.race], game=self.game, force=force, drop=self.asked)
        if batch.ok:
            assert self.findings("game") == self.findings("build") and sorted(self.in_game()) == sorted(self.races)
        else:
            assert snapshot(self.game) == before
            assert not (force and drop and batch.failures), batch.failures

    @rule(force=FORCES)
    def uninstall(self, force):
        before = snapshot(self.game)
        if racekit.uninstall_races("horde", game=self.game, force=force).ok:
            assert not (self.modules["game"] / "SubModule.xml").exists()
            self.order = []
        else:
            assert snapshot(self.game) == before

    @rule()
    def change_the_recipe(self):
        (self.race / "race.toml").write_text(f'id = "{next(iter(self.races))}"\n{RECIPE.format(next(self.numbers))}')

    @rule(id=st.sampled_from(["abe", "mo"]))
    def add_a_race(self, id):
        if not (self.project / id).exists():
            self.races[id] = write_race(self.project, id, RECIPE.format(100))

    @rule()
    def rename(self):
        folder, id = self.races.pop(next(iter(self.races))), f"race_{next(self.numbers)}"
        (folder / "race.toml").write_text(f'id = "{id}"\n{RECIPE.format(100)}')
        self.races[id] = folder

    @rule(place=PLACES, name=st.sampled_from(["SubModule.xml", "ModuleData/skins.xml", "ModuleData/monsters.xml"]))
    def edit(self, place, name):
        if (file := self.modules[place] / name).exists():
            file.write_bytes(file.read_bytes() + b"<!--" + self.mark() + b"-->")

    @rule(place=PLACES, name=st.sampled_from(["notes.txt", ".git/config", "ModuleData/mine.txt", "a.bak"]))
    def add_a_file(self, place, name):
        if self.modules[place].exists():
            (file := self.modules[place] / name).parent.mkdir(exist_ok=True)
            with file.open("ab") as opened:
                opened.write(self.mark())

    @rule()
    def delete_the_build(self):
        shutil.rmtree(self.project / "build", ignore_errors=True)
        shutil.rmtree(self.project / ".racekit", ignore_errors=True)
        self.written = [mark for mark in self.written if mark in self.on_disk()]

    @rule(piece=st.sampled_from([helmet, boots]))
    def refit_and_edit_the_items(self, piece):
        write_model(self.root / "piece.glb", worn(piece()))
        with suppress(racekit.RacekitError):
            items = racekit.refit_armour(self.root / "piece.glb", self.race).files[-1]
            items.write_bytes(items.read_bytes().replace(b"</Items>", b"<!--" + self.mark() + b"--></Items>"))

    @rule(place=PLACES)
    def break_and_fix(self, place):
        file = self.modules[place] / "ModuleData/action_sets.xml"
        if file.exists():
            root = etree.parse(file).getroot()
            for gone in root.xpath("action_set[contains(@id, 'facegen')]")[:1]:
                root.remove(gone)
            file.write_bytes(etree.tostring(root) + b"<!--" + self.mark() + b"-->")
            racekit.fix_modules(self.modules[place], game=self.game)

    @rule(step=st.integers(0, 7), force=FORCES, removing=st.booleans())
    def kill(self, step, force, removing):
        """The process dies at one of its renames of a folder, on a system with no atomic swap, and tidies nothing."""
        calls, replace, rmtree = itertools.count(), os.replace, shutil.rmtree

        def mortal(real):
            def call(path, *args, **keywords):
                if Path(path).is_dir() and next(calls) >= step:
                    raise Killed
                return real(path, *args, **keywords)

            return call

        self.change_the_recipe()
        with (
            patch("os.replace", mortal(replace)),
            patch("shutil.rmtree", mortal(rmtree)),
            patch("racekit.module.swap._exchange", return_value=False),
            patch("filelock.FileLock", MagicMock()),
            suppress(Killed),
        ):
            if removing:
                racekit.uninstall_races("horde", game=self.game, force=force)
            else:
                racekit.install_races([self.race], game=self.game, force=force)
        if removing and not self.in_game() and not list(self.game.glob("Modules/.racekit-*/old")):
            self.order = []

    def findings(self, place):
        report = racekit.audit_modules(self.modules[place], game=self.game)
        return sorted((finding.rule, finding.subject) for finding in report.errors)

    def in_game(self):
        skins = self.modules["game"] / "ModuleData/skins.xml"
        return etree.parse(skins).xpath("race/@id") if skins.exists() else []

    def on_disk(self):
        return b"".join(path.read_bytes() for path in self.root.rglob("*") if path.is_file())

    @invariant()
    def nothing_of_the_users_is_gone(self):
        everything = self.on_disk()
        assert [mark for mark in self.written if mark not in everything] == []

    @invariant()
    def each_race_keeps_its_place(self):
        now = self.in_game()
        if now or not list(self.game.glob("Modules/.racekit-*/old")):  # else it is killed between two renames
            assert all(race in self.asked or now[place : place + 1] == [race] for place, race in enumerate(self.order))
            self.order, self.asked = now, []


TestModuleLife = ModuleLife.TestCase
TestModuleLife.settings = settings(max_examples=6, stateful_step_count=20, phases=[Phase.generate])
