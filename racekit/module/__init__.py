"""A module's folder: its record, swaps, archives, and whether it is up to date."""
