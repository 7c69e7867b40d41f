"""Codes, such as ids, segments and grades: their one spelling, and the names that a Stata or SPSS file gives them."""

from collections import Counter

import polars as pl

from rankcut.config.segments import POINT_ZEROS, WHOLE_NUMBER
from rankcut.intake.batch import SourceColumn, as_text


def as_codes(column: SourceColumn) -> pl.Series:
    """The values as text, with a whole number spelled one way: pandas writes 1 as 1.0 once any value is missing, and
    -0.2 rounded as -0.0.

    Other digits stay, since 007 is not 7 and 1.10 is not 1.1. So does 1.000, unless the decimal mark is settled.
    """
    zeros = POINT_ZEROS + {"point": r"|\.000", "comma": "|,0+", None: ""}[column.mark]
    return as_text(column.values).str.replace(rf"^(?:({WHOLE_NUMBER})(?:{zeros})|-(0)(?:{zeros})?)$", "${1}${2}")


def named_values(column: SourceColumn) -> pl.Series:
    """The column with each labelled code replaced by its label. Different codes never get the same name."""
    if not (labels := column.value_labels):
        return column.values
    codes = as_text(column.values)
    uses = Counter([*labels.values(), *(code for code in codes.unique() if code not in labels)])
    return codes.replace({code: name if uses[name] == 1 else f"{name} ({code})" for code, name in labels.items()})
