import pytest

from rankcut.text.money import money, money_range, rounded


@pytest.mark.parametrize(
    ("value", "interval", "words"),
    [
        (2_466_910, (2_205_000, 2_731_000), "2.47 million"),
        (2_466_910, None, "2.47 million"),
        (54_992.4, (-14_064, 123_969), "55,000"),
        (-388, None, "−388"),
        (12.3456, (12.1, 12.6), "12.35"),
        (31, (-14_000, 14_000), "30"),
        (999_999, (900_000, 1_100_000), "1.00 million"),
        (3.2e9, (1e9, 6e9), "3.2 billion"),
    ],
)
def test_a_cost_has_the_digits_that_its_interval_supports(value, interval, words):
    assert money(value, interval) == words


def test_an_end_just_past_zero_keeps_its_sign():
    assert rounded(-3.2, (-3.2, 90_000)) == -3


def test_a_range_names_its_scale_once():
    assert money_range((2_205_100, 2_731_000)) == "2.21 to 2.73 million"
    assert money_range((-14_064, 1_239_690)) == "−10,000 to 1.24 million"
