"""The game's packages and caches."""
