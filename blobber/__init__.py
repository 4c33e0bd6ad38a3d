"""The Blobber body contract, its checks, and a generator of bodies that keep it."""
