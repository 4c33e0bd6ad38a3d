"""One body's shape carried onto another's: armour refitted, and bodies fitted onto a skeleton."""
