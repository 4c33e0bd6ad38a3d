"""The 101 morph channels of a head."""
