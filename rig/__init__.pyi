from . import arrays as arrays, human as human, names as names, rotations as rotations
from .body import Body as Body, Model as Model, Take as Take
from .clip import GAME_FPS as GAME_FPS, Clip as Clip
from .cloth import Cloth as Cloth, ClothCapsule as ClothCapsule
from .colour import (
    decode_texture as decode_texture,
    encode_texture as encode_texture,
    texture_pixels as texture_pixels,
    to_linear as to_linear,
    to_srgb as to_srgb,
    working_texture as working_texture,
)
from .mesh import (
    GAME_INFLUENCES as GAME_INFLUENCES,
    Material as Material,
    Mesh as Mesh,
    Morph as Morph,
    Texture as Texture,
    by_mesh as by_mesh,
    joined as joined,
    strongest as strongest,
    weight_table as weight_table,
    with_weights as with_weights,
)
from .own_bones import OwnBones as OwnBones
from .ragdoll import BonePhysics as BonePhysics, Capsule as Capsule, Joint as Joint, Physics as Physics
from .rotations import aiming_turns as aiming_turns
from .skeleton import Pose as Pose, Skeleton as Skeleton, aimed_children as aimed_children
from .skinning import (
    bone_transforms as bone_transforms,
    box_gap as box_gap,
    deform as deform,
    posed as posed,
    rebound as rebound,
    skin as skin,
    stray_bones as stray_bones,
)
from .trials import TRIAL_POSE_NAMES as TRIAL_POSE_NAMES, trial_poses as trial_poses, turned as turned
from .two_bone_ik import Chain as Chain
