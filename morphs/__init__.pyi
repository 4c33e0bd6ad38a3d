from .atlas import with_one_material as with_one_material
from .bald_head import BaldHead as BaldHead
from .cut import (
    BodyParts as BodyParts,
    cut_body as cut_body,
    keyed as keyed,
    pieces as pieces,
    still_keys as still_keys,
    with_closed_seams as with_closed_seams,
)
from .face.channels import BASE as BASE, EYE as EYE, MOUTH as MOUTH, face_channels as face_channels
from .finger_curl import bent_rotations as bent_rotations, grip_bends as grip_bends
from .hair import fitted as fitted, lies_on as lies_on, placed as placed, seated as seated, under_helmet as under_helmet
from .hands import DonorHands as DonorHands, hand_channels as hand_channels, mitten_poses as mitten_poses
from .names import (
    CHANNELS as CHANNELS,
    FACE_CHANNELS as FACE_CHANNELS,
    GRIP_POSE as GRIP_POSE,
    HAND_CHANNELS as HAND_CHANNELS,
    KEY_RANGES as KEY_RANGES,
    POSES as POSES,
    Role as Role,
    hand_frame as hand_frame,
    shortfall as shortfall,
)
from .parts import (
    check_heads as check_heads,
    has_face_tags as has_face_tags,
    head_parts as head_parts,
    is_placeholder as is_placeholder,
    morph_fault as morph_fault,
    placeholder as placeholder,
    skin_parts as skin_parts,
    unkeyed as unkeyed,
    whole_body as whole_body,
)
