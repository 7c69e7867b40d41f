import polars as pl
import pytest

from rankcut.intake.batch import SourceColumn
from rankcut.intake.values.slices import EMPTY, GLANCE, segments


@pytest.mark.parametrize(("last", "name"), [("b", "b"), ("late", "late"), (" a", "a"), ("", EMPTY), (None, EMPTY)])
def test_a_value_that_first_comes_late_in_a_long_column_has_its_own_code(last, name):
    coded = segments(SourceColumn("g", pl.Series(["b", "a", "a "] * GLANCE + [last]), str))
    expected = ["b", "a", "a"] * GLANCE + [name]
    assert [coded.names[code] for code in coded.codes] == expected
    names, codes = coded.among(pl.Series([value != "b" or value == name for value in expected]))
    assert [names[code] for code in codes] == [value for value in expected if value != "b" or value == name]
