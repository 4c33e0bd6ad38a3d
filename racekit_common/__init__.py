"""Errors, files, settings and workers: nothing about bodies or the game."""
