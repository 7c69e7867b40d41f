"""What a column's values mean: numbers, labels, ids, dates and slices."""
