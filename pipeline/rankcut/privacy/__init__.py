"""What is too small to be published: which groups are pooled, and which slices and bands are withheld.

The points that curves may have are in `tally/grid.py`, since they are counted from the rows.
"""
