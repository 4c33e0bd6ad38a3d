"""Clips from one humanoid onto another, and what is measured on them."""
