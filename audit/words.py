from rig.words import listed as listed
