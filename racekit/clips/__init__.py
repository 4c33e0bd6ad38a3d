"""Clips for a race: read, retargeted, cut to the game's actions and packed."""
