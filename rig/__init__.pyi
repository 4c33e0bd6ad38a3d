from . import arrays as arrays, human as human, names as names, rotations as rotations
from .aiming import aimed_children as aimed_children, aiming_turns as aiming_turns
from .body import Body as Body, Model as Model, Take as Take
from .clip import GAME_FPS as GAME_FPS, Clip as Clip
from .colour import (
    decode_texture as decode_texture,
    encode_texture as encode_texture,
    texture_pixels as texture_pixels,
    to_linear as to_linear,
    to_srgb as to_srgb,
)
from .material import Material as Material, Texture as Texture
from .mesh import Mesh as Mesh, Morph as Morph, by_mesh as by_mesh, joined as joined
from .ragdoll import BonePhysics as BonePhysics, Capsule as Capsule, Joint as Joint, Physics as Physics
from .skeleton import Pose as Pose, Skeleton as Skeleton
from .skinning import bone_transforms as bone_transforms, posed as posed, skin as skin
from .two_bone_ik import Chain as Chain
from .weights import (
    GAME_INFLUENCES as GAME_INFLUENCES,
    strongest as strongest,
    weight_table as weight_table,
    with_weights as with_weights,
)
