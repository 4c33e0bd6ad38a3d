"""Clips bound to the game's actions, and packed."""
