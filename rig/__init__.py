"""Skeletons, meshes and clips, in the engine's space: metres, +Z up, facing +Y, left at -X."""
