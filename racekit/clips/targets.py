"""What `racekit retarget --to` can name."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from racekit.clips.figures import game_figure, model_figure
from racekit.clips.library import PACKAGE_SUFFIX
from racekit.source import recognise
from retarget.figure import Figure
from rig.body import Body
from rig.clip import Clip
from rig.errors import RacekitError
from rig.formats import read_model
from rig.human import HUMAN
from rig.model import Model

HUMAN_NAME = "human"


@dataclass(frozen=True, eq=False)
class Target:
    figure: Figure
    body: Body  # what is written with the clips
    armature: str  # the Kit imports no skeleton from a file whose armature's name ends in _notused

    @property
    def is_for_the_game(self) -> bool:
        return self.body.skeleton.names == HUMAN.names


def read_target(path: Path, bones: Mapping[str, str], skeleton: str | None) -> Target:
    if path.is_dir() or path.suffix.lower() == ".toml":
        return _race(path)
    if str(path) in (HUMAN_NAME, "human_skeleton") and not path.exists():
        return _human()
    if path.suffix.lower() == PACKAGE_SUFFIX:
        from racekit.clips.packages import package_figure

        figure, name = package_figure(path, skeleton)
        return Target(figure, figure.body, f"{name.removesuffix('_notused')}_notused")
    model = read_model(path)
    figure = model_figure(model.body, recognise(model, path, bones), _own_clip(model))
    is_for_the_game = model.body.skeleton.names == HUMAN.names
    return Target(figure, model.body, f"{path.stem}_notused" if is_for_the_game else "Armature")


def _human() -> Target:
    figure = game_figure()
    return Target(figure, figure.body, "human_skeleton_notused")


def _race(path: Path) -> Target:
    """Its skeleton as a build writes it."""
    from racekit.recipe import load_recipe
    from racekit.written_body import written_body

    recipe = load_recipe(path)
    if recipe.body is None or recipe.body.skeleton == "human":
        return _human()
    body = written_body(recipe.body, recipe.scale).reframed.body
    return Target(game_figure(body), body, f"{recipe.id}_skeleton_notused")


def _own_clip(model: Model) -> Clip | None:
    """A rig with no skin may need one to be stood up."""
    try:
        return model.takes[0].load() if model.takes and not model.body.meshes else None
    except RacekitError:
        return None
