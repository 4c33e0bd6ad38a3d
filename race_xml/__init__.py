"""The game's XML: load modules as the engine does, and generate a race's files."""
