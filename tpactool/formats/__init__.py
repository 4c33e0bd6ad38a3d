"""One module for each type of record: its layout, declared once for reading and writing."""
