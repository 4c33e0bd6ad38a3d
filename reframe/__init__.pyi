from .appendages import (
    ground_tail as ground_tail,
    legs_along as legs_along,
    with_second_arms as with_second_arms,
    with_tail_on_legs as with_tail_on_legs,
)
from .autorig.binding import AutoRig as AutoRig, RigHints as RigHints, rig_mesh as rig_mesh
from .autorig.bones import JOINTS as JOINTS
from .autorig.lighten import lightened as lightened
from .autorig.picture import rig_picture as rig_picture
from .cloth import cloth_freedom as cloth_freedom, named_cloth as named_cloth, unknown_cloth as unknown_cloth
from .extra_bones import (
    choose_bones as choose_bones,
    longer_skeleton as longer_skeleton,
    with_extra_bones as with_extra_bones,
)
from .finish import with_firm_face as with_firm_face, with_fists as with_fists
from .hand_made import as_it_is as as_it_is, has_human_order as has_human_order, turned_bones as turned_bones
from .human_bones import Posture as Posture, Reframed as Reframed, reframe as reframe
from .map_choice import chosen_by_posing as chosen_by_posing
from .mesh_choice import MeshChoice as MeshChoice, MeshReport as MeshReport
from .onto_skeleton import fitted_onto as fitted_onto
from .pose_checks import PoseFault as PoseFault, check_poses as check_poses
from .report import (
    MappedBone as MappedBone,
    bone_map as bone_map,
    doubt_notes as doubt_notes,
    override_line as override_line,
)
from .size import Size as Size, size_for_game as size_for_game, sole_and_crown as sole_and_crown
