"""The game's log: the lines that matter, and the module and rules that each points to."""
