"""How far the game drives each frame."""

from morphs.face.names import FACE_CHANNELS

# Half of key_max - key_min in Native's skins. Where it is negative, the slider runs against its frame.
_HALF_SPANS = (
    0.75, 0.375, 0.3, 0.55, 0.85, 1.45, 1.15, 0.45, -1.0, 0.3, 1.375, -0.8, 1.5, -0.65, 0.5, 1.0, 1.0, 0.85, 0.7, 0.65,
    -0.825, -0.45, -0.45, 0.825, 0.45, 0.375, 0.65, 0.325, 0.7, 1.3, 0.975, 0.85, 1.3, 0.5, 0.25, 0.55, 0.425, 0.35,
    0.875, 0.8, 0.55, 0.575, 0.45, -0.6, 0.9, -0.3, 0.8, 0.9, -0.8, 0.65, 0.75, 0.75, 0.45, 1.0, -1.1, 0.9,
)  # fmt: skip

ALWAYS_APPLIED = ("kid_face", "eyebump")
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
