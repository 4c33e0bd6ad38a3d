"""The face channels' names, in the order of the frames. The game stores no names and goes by the order alone."""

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
