"""The data set that `mine` writes: its sources, crops, journal, tables and displays."""
