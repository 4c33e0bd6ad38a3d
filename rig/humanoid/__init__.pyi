from .appendages import (
    TAIL_LEG as TAIL_LEG,
    Appendage as Appendage,
    bone_key as bone_key,
    chain_from as chain_from,
    find_second_arms as find_second_arms,
    find_tails as find_tails,
    lies_on_tail as lies_on_tail,
    skinned_bones as skinned_bones,
    spare_roots as spare_roots,
)
from .bone_map import find_humanoid as find_humanoid, recognise as recognise
from .hand_frame import (
    HUMAN_HAND_LENGTH as HUMAN_HAND_LENGTH,
    Hand as Hand,
    evened as evened,
    holding as holding,
    measure_hand as measure_hand,
)
from .head_shape import HeadShape as HeadShape, measure_head as measure_head
from .joints import SkinRegions as SkinRegions, complete_joints as complete_joints, own_joints as own_joints
from .mesh_kinds import ClassedMesh as ClassedMesh, classify_meshes as classify_meshes
from .props import held_vertices as held_vertices, with_props_in_hands as with_props_in_hands
from .roles import Finger as Finger, Humanoid as Humanoid, game_humanoid as game_humanoid
