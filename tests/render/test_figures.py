import altair as alt
import pytest
import vl_convert

from rankcut.errors import RankcutError
from rankcut.exhibits.figure import Plot, shares
from rankcut.report import contents
from rankcut.report.charts.converter import Converter
from rankcut.report.charts.lean_svg import lean
from rankcut.report.charts.vega_lite import plot_spec
from rankcut.report.notebook import charts
from tests.render.reading import review, stated, titles
from tests.support import NO_PRIVACY, SCHEME, classes, results_of, synthetic


def test_titles_name_the_leader():
    best = max(review().ranking.models, key=lambda model: model.auc)
    assert titles(review())["roc"] == f"“{best.name}” has the highest AUC, {best.auc:.3f}"


def test_titles_are_true_for_ties():
    found = titles(
        results_of(
            classes([3, 4], [1, 3.5]), models=[{"name": name, "score": "s"} for name in "ab"], privacy=NO_PRIVACY
        )
    )
    assert found["roc"] == "“a” and “b” share the highest AUC, 0.750"
    assert found["auc-intervals"] == "No difference in AUC can be tested"


def test_titles_are_true_when_a_baseline_wins():
    models = [{"name": "m", "score": "s", "probability": True, "threshold": 0.5}]
    scheme = SCHEME | {"false_negative": 0.5}
    found = titles(
        results_of(classes([0.1, 0.2], [0.8, 0.9]), models=models, cost_schemes=[scheme], privacy=NO_PRIVACY)
    )
    assert found["preference-map"] == "No model's rule is cheapest anywhere on the map"
    assert found["cost-curves"] == "No threshold beats flagging nobody"
    assert found["decision-curves"] == "No model beats flagging everybody or nobody at any threshold"


def test_the_map_names_its_rules_from_the_most_cautious():
    assert titles(stated())["preference-map"].endswith("“B” gives way to “A”")


def test_there_is_no_chart_of_slices_that_all_have_one_class():
    results = results_of(classes([3, 4], [1, 2]) | {"g": list("aabb")}, data={"segments": ["g"]}, privacy=NO_PRIVACY)
    assert "auc-chart-by-1" not in titles(results)


def test_a_model_keeps_its_colour():
    figures = [figure for own in contents.figures(review()).values() for figure in own]
    colours = {(entry.name, entry.colour) for figure in figures for entry in figure.legend if entry.name in ("a", "b")}
    assert colours == {("a", "#0072b2"), ("b", "#d55e00")}


def test_twelve_models_and_their_rules_differ_without_colour():
    models = [{"name": f"m{i}", "score": "s", "threshold": [0.2, 0.4]} for i in range(12)]
    looks = results_of(synthetic(60), models=models).palette
    assert len({(entry.dash, entry.shape) for entry in looks.models.values()}) == 12
    assert len({(entry.dash, entry.shape) for name, entry in looks.rules.items() if name not in looks.baselines}) == 24


@pytest.mark.slow
def test_the_api_gives_valid_altair_charts_with_their_data():
    found = charts(review())
    assert all(isinstance(chart, alt.TopLevelMixin) and chart.to_dict() for chart in found.values())
    rows = [row for own in found["roc"].to_dict()["datasets"].values() for row in own if row.get("series") == 0]
    assert [(row["x"], row["y"]) for row in rows] == review().ranking.models[0].roc


@pytest.mark.slow
def test_each_panel_of_an_api_chart_has_its_models_colour():
    svg = vl_convert.vegalite_to_svg(charts(review())["distributions"].to_dict(), allowed_base_urls=[])
    assert 'stroke="#0072b2"' in svg
    assert 'stroke="#d55e00"' in svg


@pytest.mark.slow
def test_a_failure_to_convert_is_an_error_and_not_a_hang():
    converter = Converter()
    try:
        with pytest.raises(RankcutError, match="charts could not be drawn"):
            converter.submit(Plot(shares("x"), shares("y"), [], layers=[([], {"type": "no such mark"}, {})])).result()
    finally:
        converter.close()


@pytest.mark.slow
def test_a_lean_svg_is_the_same_picture_with_fewer_elements_and_the_same_text_every_time():
    figures = {figure.key: figure for own in contents.figures(review()).values() for figure in own}
    for key in ("roc", "preference-map", "operating-points", "rates-chart-by-1"):
        first, again = (vl_convert.vegalite_to_svg(plot_spec(figures[key].plots[0])) for _ in range(2))
        assert vl_convert.svg_to_png(lean(first)) == vl_convert.svg_to_png(first)
        assert lean(first) == lean(again) and lean(first).count("<") < 0.8 * first.count("<")
