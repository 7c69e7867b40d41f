import re
from datetime import date

import lxml.html
import numpy as np
import pytest

from rankcut.exhibits.formats import runs
from rankcut.report import contents
from rankcut.sections.comparison.records import AssumptionChange, Comparison, NumberChange, PreferenceChange
from rankcut.sections.results import SECTIONS
from tests.render.reading import SCENARIOS, by_headings, page, review, section, stated, titles, with_look, words
from tests.support import NO_PRIVACY, SCHEME, classes, results_of, synthetic


def exhibits_of(results):
    return [one for offered in (contents.tables, contents.figures) for own in offered(results).values() for one in own]


@pytest.fixture(scope="module")
def full():
    return page(review())


def test_no_table_or_figure_is_placed_twice_and_each_offer_to_the_brief_is_placed(full):
    captions = [caption.text_content().split(" ", 2)[2] for caption in lxml.html.fromstring(full).find_class("caption")]
    assert len(captions) == len(set(captions)) > 10
    offered = {offer.key for part in SECTIONS for offer in part.evidence(review())} - {"preference-map"}
    assert {one.title for one in exhibits_of(review()) if one.key in offered and one.on_page} <= set(captions)


def test_every_link_has_one_target(full):
    ids = re.findall(r' id="([^"]+)"', full)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="([^"]+)"', full)) <= {f"#{name}" for name in ids}


def numbers_in(text):
    """Of a list such as "1–3, 7"."""
    spans = re.findall(r"(\d+)(?:–(\d+))?", text)
    return {number for first, last in spans for number in range(int(first), int(last or first) + 1)}


def test_each_exhibit_links_to_its_own_assumptions_and_each_of_those_lists_it(full):
    number_of = {assumption.id: number for number, assumption in enumerate(review().assumptions, 1)}
    own = {exhibit.title: {number_of[name] for name in exhibit.assumptions} for exhibit in exhibits_of(review())}
    tree, cited = lxml.html.fromstring(full), set()
    for exhibit in tree.find_class("exhibit"):
        kind, number, title = exhibit.find_class("caption")[0].text_content().split(" ", 2)
        bases = [tree.get_element_by_id(link.get("href")[1:]) for link in exhibit.find_class("assumes")]
        linked = numbers_in("".join(basis.text_content().partition(":")[2] for basis in bases))
        assert linked == own[title]
        cited |= {(kind, int(number), assumption) for assumption in linked}
    listed = {
        (kind, number, assumption)
        for assumption, facts in enumerate(tree.find_class("item-facts"), 1)
        for kind, spans in re.findall(r"(Table|Figure)s?\s([\d–, ]+)", facts.text_content())
        for number in numbers_in(spans)
    }
    assert len(cited) > 50
    assert cited == listed


def test_a_section_whose_exhibits_are_all_in_the_brief_goes_and_its_commentary_stays():
    results = review()
    report = results.report.model_copy(update={"commentary": {"limits": "Our view."}})
    markup = page(results.model_copy(update={"report": report}))
    assert '<section id="limits">' not in markup and markup.count("Our view.") == 1
    assert "Our view." in section(markup, "brief")


def test_a_table_that_is_left_to_the_workbook_can_still_be_shown():
    results = results_of(synthetic())
    shown = page(with_look(results, templates={"ranking.html": '{{ show("pair-counts") }}'}))
    assert "The pairs behind" in shown and "The pairs behind" not in page(results)
    assert "pair-counts" in by_headings(results)


def test_runs_are_compressed():
    assert runs([9, 1, 2, 3, 4, 6, 7]) == [(1, 4), (6, 6), (7, 7), (9, 9)]


def test_ranking_and_decision_stay_apart(full):
    assert not re.search("threshold|cost|prefer|accuracy", words(section(full, "ranking")), re.IGNORECASE)
    assert "AUC" not in words(section(full, "decision"))


def test_a_breach_leads_the_first_page(full):
    text = words(full)
    assert text.index(review().limits[0].statement) < text.index("Which model ranks cases best?")


def test_no_breach_is_abridged_away():
    columns = synthetic(9000) | {"g": np.arange(9000) % 60}
    results = results_of(columns, data={"segments": ["g"]}, limits=[{"metric": "auc", "by": "g", "amber": 0.85}])
    breached = [limit.slice for limit in results.limits if limit.status == "amber"]
    markup = page(results)
    assert 24 < len(breached) < 60
    assert set(re.findall(r"g: (\d+)", words(section(markup, "limits")))) == set(breached)


def test_a_negative_cost_is_printed_as_a_profit():
    """In a calm, A passes 855 sound cases at a gain of 2 each, and has 95 false alarms and 10 misses."""
    results = stated(cost_schemes=[SCHEME | {"true_negative": -2}])
    assert re.search(r"Expected profit of every rule .* A 1,565 ", words(page(results)))
    assert pytest.approx(-1565) in by_headings(results)["costs"]["Cost"].to_list()


def test_the_grid_shows_a_tie():
    twins = [{"name": "A", "sensitivity": 0.8, "specificity": 0.9}, {"name": "B", "sensitivity": 0.7, "specificity": 1}]
    even = {"scenarios": [{"name": "even", "prevalence": 0.5, "population": 100}]}
    results = stated(models=twins, cost_schemes=[SCHEME | {"false_negative": 1}], **even)
    assert "B as cheap as A Tie" in words(section(page(results), "summary"))


def test_the_grid_shows_what_is_too_close_to_call():
    models = [{"name": "m", "score": "s", "threshold": 0.5}]
    results = results_of(classes([0.9, 0.4], [0.6, 0.1]), models=models, cost_schemes=[SCHEME])
    assert "Too close to call" in words(section(page(results), "summary"))


def test_a_null_shows_its_reason():
    results = results_of(
        classes([3, 4, 5], [1, 3]) | {"g": ["a", "a", "b", "a", "a"]}, data={"segments": ["g"]}, privacy=NO_PRIVACY
    )
    (reason,) = {own.undefined["auc"] for own in results.ranking.slices if own.auc is None}
    shown = page(with_look(results, templates={"ranking.html": '{{ show("auc-by-1") }}'}))
    assert f"a {reason}" in words(section(shown, "ranking"))
    assert "“b” has no value" in words(section(page(results), "ranking"))


def test_a_threshold_keeps_every_digit():
    models = [{"name": "m", "score": "s", "threshold": "youden"}]
    results = results_of(classes([0.30000000000000004, 0.9], [0.3, 0.1]), models=models)
    assert "Flag when s ≥ 0.30000000000000004" in words(page(results))


def test_a_limit_never_reads_the_same_as_the_value_that_breaches_it():
    results = results_of(classes([3, 4, 1.5], [1, 2]), limits=[{"metric": "auc", "red": 0.83334}])
    assert re.search(r"0.83333 \S+ to \S+ 95% below 0.83334", words(page(results)))


def test_users_text_stays_text():
    report = {"title": "<script>x</script> {{ 7*191 }}", "commentary": {"decision": "<i>one</i>\n\ntwo"}}
    markup = page(stated('<img src="drawing:0">\x1b', "B\u202e", report=report))
    assert not re.search("<script|<i>|1337|[\x1b\u202e]", markup)
    assert r'<img src="drawing:0">\x1b' in words(markup)
    assert "<i>one</i> two" in words(section(markup, "decision"))


def test_since_the_last_report():
    comparison = Comparison(
        title="Before",
        as_of=date(2026, 6, 30),
        preferred=[PreferenceChange(scenario="calm", cost_scheme="c", before="A", after="B")],
        numbers=[
            NumberChange(section="ranking", subject="A", measure="AUC", kind="number", before=0.81231, after=0.81234)
        ],
        assumptions=[AssumptionChange(id="x", title="Costs", before=None, after="Dearer.")],
    )
    text = words(section(page(stated().model_copy(update={"comparison": comparison})), "comparison"))
    assert all(part in text for part in ("30 June 2026", "calm c A B", "0.81231 0.81234", "Costs Not made. Dearer."))


@pytest.mark.parametrize(
    "columns",
    [classes([1], [1]), classes([1], [0]), classes([0, 0], [1, 1]), classes([1e300, 5e-324], [-1e300, 0])],
    ids=["constant", "one pair", "backwards", "extreme"],
)
def test_degenerate_samples_print_no_placeholder(columns):
    models = [{"name": "m", "score": "s", "threshold": [0.5, "youden"]}]
    text = words(page(results_of(columns, models=models, scenarios=SCENARIOS, cost_schemes=[SCHEME])))
    assert "Sign-off" in text
    assert not re.search(r"\b(None|nan|inf)\b", text)


def test_the_first_page_spells_out_the_preferred_rule_and_says_when_capacity_decides():
    models = [{"name": "wide", "score": "t", "threshold": 0.2}, {"name": "narrow", "score": "s", "threshold": 0.5}]
    scenarios = [{"name": "s", "prevalence": 0.3, "population": 1000, "capacity": 100}]
    first = words(
        section(page(results_of(synthetic(), models=models, scenarios=scenarios, cost_schemes=[SCHEME])), "summary")
    )
    assert "the score reaches 0.5" in first and "the score reaches 0.2" not in first and "Capacity decides" in first


def test_a_model_without_a_threshold_still_shows_its_decision_curve():
    results = results_of(synthetic(), models=[{"name": "m", "score": "s", "probability": True}])
    assert "Decision curves" in words(section(page(results), "decision"))


def test_a_score_that_runs_the_wrong_way_is_flagged_on_the_first_page():
    html = page(results_of(synthetic(), models=[{"name": "m", "score": "s", "direction": "lower"}]))
    assert "below chance" in words(html.partition('id="summary"')[0])


def test_the_cost_curves_title_says_when_it_holds_only_within_capacity():
    scenarios = [{"name": "s", "prevalence": 0.3, "population": 1000, "capacity": 0}]
    text = titles(results_of(synthetic(), scenarios=scenarios, cost_schemes=[SCHEME]))["cost-curves"]
    assert text == "No threshold within capacity beats flagging nobody"


def test_a_hebrew_name_is_set_apart_in_sentences_and_cells_but_not_in_the_workbook():
    name = "מודל XGB חדש"
    results = stated(name, "B")
    text = words(page(results))
    assert text.count(name) == text.count(f"\N{FIRST STRONG ISOLATE}{name}\N{POP DIRECTIONAL ISOLATE}") > 5
    assert name in by_headings(results)["rules"][:, 0]
