"""Counts of cells in AnnData and 10x files."""
