"""Rules over the merged XML and the packages that the game would load."""
