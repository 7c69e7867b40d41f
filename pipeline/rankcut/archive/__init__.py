"""Sealed run folders: writing them, opening them and checking them."""
