"""Pictures of a built race."""
