"""Ragdolls, hit capsules and Monster measures, taken from a body."""
