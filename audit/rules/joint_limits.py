"""Where a skeleton's bones rest within their joints' limits."""

from audit.report import Faults
from audit.rule import TAOM, Scope, Topic
from audit.rules.skeletons import skeleton_doubts, skeleton_fault

topic = Topic("assets", "Joint limits", skeleton_doubts)


@topic.rule(
    "warning", "That bone may snap into its limit as the corpse falls.", "Run `racekit physics` on the package.", TAOM
)
def joint_rests_outside_limit(scope: Scope) -> Faults:
    """A bone of the spine, the neck or the head points outside the cone of its own joint."""
    for skeleton in scope.assets.skeletons:
        from audit.decoded.joints import strained_joints

        if faults := strained_joints(skeleton):
            yield skeleton_fault(scope, skeleton, faults)
