"""What reframing did to each bone, for people to check."""

from dataclasses import dataclass

from racekit_common import toml_value
from reframe.human_bones import Reframed
from rig.human import HUMAN
from rig.rotations import degrees_between, to_quaternion


@dataclass(frozen=True)
class MappedBone:
    role: str  # the human's name for it
    source: str | None  # None when it was made
    turn_degrees: float | None  # from the source bone's axes to the new ones
    folded: tuple[str, ...]  # other bones whose skin it took
    doubt: str | None  # why the match is only a guess


def bone_map(reframed: Reframed) -> tuple[MappedBone, ...]:
    source, humanoid = reframed.source.skeleton, reframed.humanoid
    kept = {role: bone for role, bone in humanoid.roles.items() if role not in reframed.made}
    before, after = (to_quaternion(skeleton.rest.axes) for skeleton in (source, reframed.body.skeleton))
    rows = []
    for number, role in enumerate(HUMAN.names):
        bone = kept.get(role)
        folded = (
            name
            for other, name in enumerate(source.names)
            if humanoid.owners[other] == role and other not in kept.values()
        )
        rows.append(
            MappedBone(
                role,
                None if bone is None else source.names[bone],
                None if bone is None else round(float(degrees_between(before[bone], after[number])), 2),
                tuple(folded),
                humanoid.doubts.get(role),
            )
        )
    return tuple(rows)


def override_line(bones: tuple[MappedBone, ...]) -> str:
    """The recipe line that sets the doubtful bones or, with none, shows how to set one."""
    shown = [bone for bone in bones if bone.doubt] or [bone for bone in bones if bone.source][:1]
    return "bones = " + toml_value({bone.role: bone.source or "" for bone in shown})


def doubt_notes(bones: tuple[MappedBone, ...]) -> list[str]:
    doubts = "; ".join(f"{bone.role} ({bone.doubt.rstrip('.')})" for bone in bones if bone.doubt)
    return [f"Unsure of {doubts}. To set them, put this under [body]: {override_line(bones)}"] if doubts else []
