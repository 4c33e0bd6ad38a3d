"""Recognise a humanoid in any rig."""
