"""Value labels: the names that a Stata or SPSS file gives to the codes in a column."""

from collections import Counter

import polars as pl

from rankcut.intake.batch import SourceColumn, as_text


def named_values(column: SourceColumn) -> pl.Series:
    """The column with each labelled code replaced by its label. Different codes never get the same name."""
    if not (labels := column.value_labels):
        return column.values
    codes = as_text(column.values)
    uses = Counter([*labels.values(), *(code for code in codes.unique() if code not in labels)])
    return codes.replace({code: name if uses[name] == 1 else f"{name} ({code})" for code, name in labels.items()})
