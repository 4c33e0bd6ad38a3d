"""A model that has no rig, rigged with what the user says of it. The user's axes and units are the file's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from racekit_common import RacekitError, did_you_mean, file_errors, write_file
from reframe import JOINTS, AutoRig, RigHints, lightened, rig_mesh, rig_picture
from rig import Model
from rig.arrays import Floats, unit
from rig.humanoid import Humanoid

_AXES = {f"{sign}{name}": way * np.eye(3)[n] for n, name in enumerate("xyz") for sign, way in (("+", 1), ("-", -1))}
_REMEDIES = {
    "up": "Say which way is up, with `up` or --up.",
    "forward": "Say which way it faces, with `forward` or --forward.",
}
_OTHER_REMEDY = (
    "It must be a biped in a T or an A pose. If it is, check `up` and `forward` (--up, --forward) in the picture."
)
_JOINTS_TO_SET = {
    "legs": "If its legs are hidden, or wrong in the picture, set l_thigh, r_thigh, l_foot and r_foot (--joint).",
    "arms": "If the picture has its arms wrong, set l_upperarm_twist, r_upperarm_twist, l_hand and r_hand (--joint).",
    "poses": "Set the joints that the picture has wrong (--joint).",
}


@dataclass(frozen=True)
class RigSettings:
    up: str | None = None
    forward: str | None = None
    joints: Mapping[str, Sequence[float]] = field(default_factory=dict)
    triangles: int | None = None


@dataclass(frozen=True)
class FoundRig:
    up: str
    forward: str
    joints: dict[str, tuple[float, ...]]

    @property
    def recipe_lines(self) -> tuple[str, ...]:
        """For a recipe's [body]."""
        joints = (f"joints.{name} = {list(place)}" for name, place in self.joints.items())
        return f'up = "{self.up}"', f'forward = "{self.forward}"', *joints


@dataclass(frozen=True, eq=False)
class RiggedModel:
    model: Model
    humanoid: Humanoid
    found: FoundRig


def rigged(
    model: Model, to_engine: Floats, path: Path, settings: RigSettings, folder: Path | None = None
) -> RiggedModel:
    """A refusal draws what was found in `folder`, or else beside the model."""
    hints = _hints(settings, to_engine)
    body, notes = lightened(model.body, settings.triangles)
    try:
        rig = rig_mesh(body, hints)
    except RacekitError as error:
        raise RacekitError(f"{path}: {error.cause}", error.remedy) from error
    found = _found(rig, to_engine)
    if rig.doubts:
        shown = _drawn(rig, to_engine, (folder or path.parent) / f"{path.name}.racekit.png")
        # Which way it faces means little until it is known to be a biped.
        doubts = {part: why for part, why in rig.doubts.items() if part not in _REMEDIES} or rig.doubts
        remedies = [*dict.fromkeys(_REMEDIES.get(part, _OTHER_REMEDY) for part in doubts)]
        remedies += [remedy for part, remedy in _JOINTS_TO_SET.items() if part in doubts]
        raise RacekitError(
            f"{path} has no rig, and racekit is not sure how to make one: {'; '.join(dict.fromkeys(doubts.values()))}.",
            "\n".join([*remedies, shown, "Under [body] in a recipe, what it found is:"])
            + "".join(f"\n  {line}" for line in found.recipe_lines),
        )
    return RiggedModel(Model(rig.body, notes=(*model.notes, *notes, *rig.notes)), rig.humanoid, found)


def _drawn(rig: AutoRig, to_engine: Floats, picture: Path) -> str:
    try:
        with file_errors():
            write_file(picture, rig_picture(rig, lambda way: _axis_name(way, to_engine)))
    except RacekitError as error:  # The refusal matters more than its picture.
        return f"No picture of what it found could be saved: {error.cause}"
    return f"{picture} shows what it found."


def _hints(settings: RigSettings, to_engine: Floats) -> RigHints:
    up, forward = (_axis(key, text, to_engine) for key, text in (("up", settings.up), ("forward", settings.forward)))
    if up is not None and forward is not None and abs(up @ forward) > 0.5:
        raise RacekitError("`up` and `forward` lie on one axis.", 'Give two axes, such as "+z" and "-y".')
    for name, place in settings.joints.items():
        if name not in JOINTS:
            remedy = f"{did_you_mean(name, JOINTS)}The joints are: {', '.join(JOINTS)}."
            raise RacekitError(f'"{name}" is no joint that can be set.', remedy)
        if len(place) != 3 or not (np.abs(place) < 1e30).all():
            raise RacekitError(f"The joint {name} is not three numbers.", "Give its x, y and z, in the file's units.")
    return RigHints(up, forward, {name: to_engine @ np.array(place) for name, place in settings.joints.items()})


def _axis(key: str, text: str | None, to_engine: Floats) -> Floats | None:
    if text is None:
        return None
    name = text.strip().lower().rjust(2, "+")
    if name not in _AXES:
        raise RacekitError(f'`{key}` is "{text}", which is no axis.', f"Give one of: {', '.join(_AXES)}.")
    return unit(to_engine @ _AXES[name])


def _axis_name(way: Floats, to_engine: Floats) -> str:
    return max(_AXES, key=lambda name: float(way @ to_engine @ _AXES[name]))


def _found(rig: AutoRig, to_engine: Floats) -> FoundRig:
    places = np.linalg.solve(to_engine, np.array([*rig.joints.values()]).T).T
    digits = 3 - int(np.floor(np.log10(np.ptp(places, axis=0).max())))
    joints = {
        name: tuple(round(x, digits) + 0.0 for x in at) for name, at in zip(rig.joints, places.tolist(), strict=True)
    }
    return FoundRig(_axis_name(rig.turn[2], to_engine), _axis_name(rig.turn[1], to_engine), joints)
