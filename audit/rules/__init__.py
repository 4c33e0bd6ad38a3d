"""The rules, one file a subject. None imports numpy: the arithmetic on packages is in `audit.decoded`."""
