"""What is too small to be published: which groups are pooled, and which slices and bands are withheld."""
