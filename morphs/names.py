"""The game's channels in the order of their frames, which is all that it goes by, and how far it drives each."""

from typing import Literal

FACE_CHANNELS: tuple[str, ...] = (
    "neutral",
    # 1 to 59: the ids of Native's deform keys, in its own spelling.
    "face_width", "face_depth", "face_ratio", "cheeks", "cheekbone_height", "cheekbone_width", "cheekbone_depth",
    "lip_shape_top", "nose_angle", "center_height", "jaw_line", "face_sharpness", "temple_width", "eye_depth",
    "eye_shape", "eye_to_eye_distance", "eye_size", "eyelid_height", "monolid_eyes", "eye_outer_corner_height",
    "eye_inner_corner_height", "eyebrow_depth", "eye_position", "brow_outer_height", "brow_middle_height",
    "brow_inner_height", "nose_length", "nose_bridge", "nose_tip_height", "nose_size", "nose_width", "nostril_height",
    "nose_definition", "nostril_scale", "mouth_width", "mouth_position", "nose_bump", "chin_forward", "chin_shape",
    "chin_length", "lips_frown", "lip_thickness", "lips_forward", "lip_shape_bottom", "nose_asymetry", "head_scaling",
    "face_asymmetry", "eye_asymetry", "jaw_height", "neck_slope", "hide_ears", "ear_shape", "eye_socket_size",
    "nose_shape", "lip_shape_concave_convex", "ear_size", "old_face", "kid_face", "eyebump",
    # 60 to 100: gaze and expressions, after TpacTool's descriptions. Right and left are the face's own.
    "eyes_right", "eyes_left", "eyes_up", "eyes_down", "eyebrow_raise", "frown", "scowl", "jaw_left", "jaw_right",
    "jaw_back", "jaw_forward", "jaw_drop", "jaw_down", "jaw_up", "wrinkle_nose", "unhappy", "sip", "displeased", "pout",
    "pursed_lips", "dislike", "scorn", "anger", "quarrel", "jeer", "sneer", "close_right_eye", "close_left_eye",
    "close_eyes", "wide_eyed", "expression_90", "squint", "expression_92", "lips_right_up", "lips_left_up", "laugh",
    "sad", "smile", "worry", "speak", "yell",
)  # fmt: skip
# Half of key_max - key_min in Native's skins. Where it is negative, the slider runs against its frame.
_HALF_SPANS = (
    0.75, 0.375, 0.3, 0.55, 0.85, 1.45, 1.15, 0.45, -1.0, 0.3, 1.375, -0.8, 1.5, -0.65, 0.5, 1.0, 1.0, 0.85, 0.7, 0.65,
    -0.825, -0.45, -0.45, 0.825, 0.45, 0.375, 0.65, 0.325, 0.7, 1.3, 0.975, 0.85, 1.3, 0.5, 0.25, 0.55, 0.425, 0.35,
    0.875, 0.8, 0.55, 0.575, 0.45, -0.6, 0.9, -0.3, 0.8, 0.9, -0.8, 0.65, 0.75, 0.75, 0.45, 1.0, -1.1, 0.9,
)  # fmt: skip

CHILDS_FACE = "kid_face"
ALWAYS_APPLIED = (CHILDS_FACE, "eyebump")
"""Native's ranges for these leave out 0, and no slider turns them off."""

KEY_RANGES: dict[str, tuple[float, float]] = {
    **{name: (-half, half) for name, half in zip(FACE_CHANNELS[1:57], _HALF_SPANS, strict=True)},
    "hide_ears": (0.0, 1.5),
    "old_face": (0.0, 1.5),
    **dict.fromkeys(ALWAYS_APPLIED, (0.0, 0.0)),
}
"""As wide as Native's and running the same way, but centred, so that a slider's middle is the face as modelled."""

SLIDERS = tuple(name for name, (low, high) in KEY_RANGES.items() if low == -high != 0 and name != "head_scaling")

OTHER_IDS = {"lip_shape_concave_convex": "mouth", "nose_shape": "nose"}
"""Keys that some of Native's skins know by another id."""
POSES = range(5)
"""From open to a fist. Most clips use pose 3, so that one holds the weapon."""
GRIP_POSE = 3

HAND_CHANNELS = ("neutral", *(f"left_{left}_right_{right}" for left in POSES for right in POSES))


def hand_frame(left: int, right: int) -> int:
    return len(POSES) * left + right + 1


Role = Literal["face", "hands"]
CHANNELS: dict[Role, tuple[str, ...]] = {"face": FACE_CHANNELS, "hands": HAND_CHANNELS}
WORKING_COUNTS: dict[Role, tuple[int, ...]] = {"face": (100, 101), "hands": (26, 27)}
"""How many frames working races and gloves are reported to have."""


def shortfall(role: Role, count: int) -> Literal["error", "warning"] | None:
    """How grave it is to have only so many frames. A crash is on record only for a face with none."""
    if count >= WORKING_COUNTS[role][0]:
        return None
    return "error" if role == "face" and count <= 0 else "warning"
