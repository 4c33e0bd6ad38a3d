"""An agent's mass, which is its Monster's weight and its gear, times the cube of its skin's scale."""

from math import log

from audit import numbers
from audit.report import Faults, Flaw
from audit.rule import Scope, Topic
from audit.rules.skin_colours import ENGINE

topic = Topic("monsters", "Mass")

_WEIGHT, _EYE_HEIGHT, _SCALE = 80, 1.7, 1.07  # The human's.
_LEAST_SCALING = log(1.15)  # Nearer to the human's size, a weight is just a build.
_MOST_OF_IT = 0.75


@topic.rule(
    "warning",
    "The game scales the weight again. The weight also decides how much its equipment slows it.",
    "Give the weight that the body would have at the human's min_scale: 80 for one of the human's build.",
    ENGINE,
)
def weight_scaled_twice(scope: Scope) -> Faults:
    """A Monster's `weight` already includes the scale of the race's skin.

    For a giant this is a remark, because it may be meant to be that heavy.
    """
    for race, monster in scope.race_monsters():
        adult = next((skin for skin in race.skins if skin.get("mesh_maturity_type") == "adult"), None)
        scale = 0.0 if adult is None else numbers.decimal(adult.get("min_scale")) or 0
        weight, eyes = (numbers.decimal(monster.get(name)) or 0 for name in ("weight", "standing_eye_height"))
        if min(scale, weight, eyes) <= 0 or abs(scaling := log(scale / _SCALE)) < _LEAST_SCALING:
            continue
        # A skeleton that is itself tall or short explains as much of the weight as its height does.
        if (log(weight / _WEIGHT) - log(eyes / _EYE_HEIGHT)) / scaling > _MOST_OF_IT:
            cause = (
                f"The weight of {monster.id} is {weight:g} at min_scale {scale:g}, so its mass is "
                f"{weight * scale**3:,.0f} kg beside the human's {_WEIGHT * _SCALE**3:.0f}."
            )
            yield Flaw(
                monster.id, scope.monster_place(monster, "weight"), cause, severity="remark" if scaling > 0 else None
            )
