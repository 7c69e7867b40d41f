from unittest.mock import patch

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankcut.errors import InputError
from rankcut.intake.batch import SourceColumn
from rankcut.intake.sources.id_index import IdIndex

IDS = st.sampled_from([None, *"abcdefgh", "7", "007"])
REAL_HASH = pl.Series.hash


def index(values):
    return IdIndex(SourceColumn("id", pl.Series(values, dtype=pl.String), str))


def with_hashes(distinct):
    """Make the hashes collide, as among millions of ids a few do."""
    return patch.object(pl.Series, "hash", lambda values: REAL_HASH(values) % distinct * (1 << 40))


@pytest.mark.slow
@given(st.lists(IDS, min_size=1), st.lists(IDS, min_size=1, unique=True), st.sampled_from([1, 3, 1 << 20]))
def test_rows_are_those_of_a_dictionary_even_when_hashes_collide(wanted, among, distinct):
    with with_hashes(distinct):
        rows, left_over = index(wanted).rows_in(index(among))
    places = {value: row for row, value in enumerate(among) if value is not None}
    assert rows.to_list() == [places.get(value) for value in wanted]
    assert left_over.tolist() == [row for row in range(len(among)) if row not in rows.to_list()]


@given(st.lists(IDS, min_size=1), st.sampled_from([1, 1 << 20]))
def test_only_a_real_repeat_is_refused(values, distinct):
    given_ids = [value for value in values if value is not None]
    with with_hashes(distinct):
        if len(set(given_ids)) == len(given_ids):
            index(values).refuse_repeats()
        else:
            with pytest.raises(InputError, match="is also at"):
                index(values).refuse_repeats()
