"""Close the hands of a body whose fingers will never move."""

from dataclasses import replace

from morphs.finger_curl import bent_rotations, grip_bends
from reframe.reframing import Reframed
from rig.body import Body
from rig.skinning import posed


def with_fists(reframed: Reframed) -> Body:
    """The reframed body, with its fingers curled round the grips."""
    source = reframed.source
    bends = grip_bends(source, reframed.humanoid, reframed.hands)
    if not bends.any():
        return reframed.body
    curled = posed(source, source.skeleton.pose(bent_rotations(source, bends)))
    meshes = (
        replace(shape, bones=folded.bones, weights=folded.weights, parented=False)
        for shape, folded in zip(curled.meshes, reframed.body.meshes, strict=True)
    )
    return Body(reframed.body.skeleton, tuple(meshes))
