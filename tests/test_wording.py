"""The reader's own nouns, and numbers and dates in a locale."""

from datetime import date

import pytest

import rankcut
from rankcut.runtime.threads import in_order, one_ahead
from rankcut.text import spelling
from rankcut.text.messages import how_many, say, with_nouns
from rankcut.text.money import money_range
from rankcut.text.wording import worded

TERMS = {"case": ["invoice", "invoices"], "event": ["{cases} fraud", "frauds"]}
STATED = {"models": [{"name": "A", "sensitivity": 0.5, "specificity": 0.9}]}


def test_a_message_takes_the_nouns_and_leaves_the_users_braces_alone():
    with worded(TERMS, None):
        assert say("{A_case}, {an_event}, {Non_events}, {x}", x="{case}") == (
            "An invoice, a {cases} fraud, Non-frauds, {case}"
        )
        assert with_nouns("{events} in {1, 2} or {k}") == "frauds in {1, 2} or {k}"
        assert [how_many(n, "case") for n in (1, 1200)] == ["1 invoice", "1,200 invoices"]
    assert say("{an_event} or {a_non_event}") == "an event or a non-event"


@pytest.mark.parametrize(
    "phrase", ["an hour", "a user", "a unit", "an unpaid loan", "an MRI scan", "a STEMI", "a loan"]
)
def test_the_article_follows_the_sound(phrase):
    with worded({"case": [phrase.partition(" ")[2], "several"]}, None):
        assert say("{a_case}") == phrase


@pytest.mark.parametrize(
    ("locale", "number", "day"),
    [
        (None, "−1,234,567.50", "3 February 2026"),
        ("de_DE", "−1.234.567,50", "3.2.2026"),
        ("fr_FR", "−1\u202f234\u202f567,50", "03/02/2026"),
        ("en_IN", "−12,34,567.50", "3 February 2026"),
        ("en_US", "−1,234,567.50", "February 3, 2026"),
    ],
)
def test_numbers_and_dates_follow_the_locale(locale, number, day):
    with worded({}, locale):
        assert (spelling.fixed(-1234567.5, 2), spelling.day(date(2026, 2, 3))) == (number, day)


def test_only_what_is_typed_into_a_config_ignores_the_locale():
    with worded({}, "de_DE"):
        assert [spelling.significant(x) for x in (138000, 0.25, 1.5e-9, 0)] == ["138.000", "0,25", "1,5e−09", "0"]
        assert (spelling.percent(0.125), spelling.p_value(1e-5)) == ("12,5%", "< 0,001")
        assert money_range((2.21e6, 2.73e6)) == "2,21 to 2,73 million"
        assert spelling.fixed(1e36, 2).endswith(",00")
        assert spelling.exact(1234.5) == "1234.5"


def test_threads_keep_the_wording():
    with worded(TERMS, None):
        assert list(in_order(say, ["{cases}"])) == list(one_ahead(map(say, ["{cases}"]))) == ["invoices"]


@pytest.mark.parametrize(
    ("report", "problem"),
    [({"locale": "xx_YY"}, "must be a locale such as"), ({"terms": {"case": "policy"}}, "a singular and a plural")],
)
def test_bad_wording_is_refused(report, problem):
    with pytest.raises(rankcut.InputError, match=problem):
        rankcut.evaluate_config({"report": {"title": "T", **report}, **STATED})


def test_the_results_hold_the_wording():
    report = rankcut.evaluate_config({"report": {"title": "T", "terms": TERMS, "locale": "de-de"}, **STATED})
    assert (report.results.report.terms, report.results.report.locale) == (TERMS, "de_DE")
