"""Face and hand channels as shape keys in a model file, for people who go on in the Modding Kit."""
