"""The body kit. It sculpts the right half of a creature at about a man's size; the generator mirrors and scales it."""
