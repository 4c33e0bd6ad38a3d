"""The build's step for `layout = "parts"`."""
