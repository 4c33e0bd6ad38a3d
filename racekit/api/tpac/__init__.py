"""The `tpac` commands."""
