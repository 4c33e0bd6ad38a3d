"""The safe mends of `racekit audit --fix`."""
