"""The assets that races reach, decoded and measured. Loaded only when an audited module has packages."""
