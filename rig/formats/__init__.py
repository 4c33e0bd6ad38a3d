"""Model and clip files."""
