def key(skin=0, hair=0, height=0, second=0):
    """A face key with these values, and `second` as its first sixteen sliders."""
    parts = [skin << 48 | hair << 30, second, 0, 0, 0, 0, 0, height << 19]
    return "".join(f"{part:016X}" for part in parts)
