"""Reviewers' sign-offs on a sealed folder. They lie beside it, and rest only on its manifest and its PDF.

`listing` says who has signed, quickly and without pyHanko. `checking` proves it, and `signing` adds a sign-off.
"""
