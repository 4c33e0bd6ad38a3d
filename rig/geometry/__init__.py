"""Triangle surfaces, on plain arrays."""
