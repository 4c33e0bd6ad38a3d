"""Find and read what a recipe or a command names."""
