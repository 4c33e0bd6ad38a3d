"""How the game numbers the hand channels."""

POSES = range(5)
"""From open to a fist. Most clips use pose 3, so that one holds the weapon."""
GRIP_POSE = 3

HAND_CHANNELS = ("neutral", *(f"left_{left}_right_{right}" for left in POSES for right in POSES))


def hand_frame(left: int, right: int) -> int:
    return len(POSES) * left + right + 1
