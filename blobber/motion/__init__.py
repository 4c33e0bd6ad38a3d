"""The five clips of a generated body."""
