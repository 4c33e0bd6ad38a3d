from .biped import BIPED as BIPED
from .capsules import with_head_scaled as with_head_scaled
from .cloth_capsules import body_capsules as body_capsules, capsules_for as capsules_for
from .cloth_motion import (
    CLOTH_MOTION as CLOTH_MOTION,
    ClothSolver as ClothSolver,
    draped as draped,
    settled_cloth as settled_cloth,
)
from .coverage import (
    Coverage as Coverage,
    LeftOut as LeftOut,
    held_share as held_share,
    measure_coverage as measure_coverage,
)
from .fit import fit_or_transfer as fit_or_transfer, fit_physics as fit_physics
from .monster import measure_monster as measure_monster
from .placement import (
    lies_on_its_bones as lies_on_its_bones,
    on_skeleton as on_skeleton,
    require_human_bones as require_human_bones,
    require_upright as require_upright,
)
from .transfer import Donor as Donor, has_human_axes as has_human_axes, with_tails_low as with_tails_low
