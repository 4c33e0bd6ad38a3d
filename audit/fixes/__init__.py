"""The safe fixes of `racekit audit --fix`."""
