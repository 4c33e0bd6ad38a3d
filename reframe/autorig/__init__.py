"""Rig a bare mesh: find how it stands, its joints and its weights."""
