"""Every table and figure of a report, by section. Each builder is handed its own section's results only."""

from typing import TYPE_CHECKING

from pipeline.render import cost_tables, flip_tables, monitoring_tables, ranking_tables, record_tables, rule_tables
from pipeline.render.table import Table
from pipeline.results import Results

if TYPE_CHECKING:
    from collections.abc import Iterator

    from pipeline.render.figure import Figure


def tables(results: Results) -> dict[str, list[Table]]:
    breaches = [limit for limit in results.limits if limit.status in ("red", "amber") and limit.by]
    of_models = {(limit.by, limit.slice) for limit in breaches if limit.rule is None}
    of_rules = {(limit.by, limit.slice) for limit in breaches if limit.rule is not None}
    found = {
        "limits": monitoring_tables.limit_tables(results.limits),
        "comparison": record_tables.comparison_tables(results.comparison),
        "data": record_tables.data_tables(results.data, results.choosing_data, results.provenance.inputs),
        "ranking": ranking_tables.tables(results.ranking, of_models),
        "decision": [
            *rule_tables.tables(results.decision, of_rules),
            *cost_tables.tables(results.decision),
            *flip_tables.tables(results.decision),
        ],
        "calibration": monitoring_tables.calibration_tables(results.calibration, of_models),
        "stability": monitoring_tables.stability_tables(results.stability, of_models),
        "assumptions": record_tables.register_tables(results.assumptions, results.methods),
    }
    return {section: [table for table in own if table.records] for section, own in found.items()}


def figures(results: Results) -> "dict[str, Iterator[Figure]]":
    """Each figure is built when it is asked for. Altair loads here, so a workbook alone does without it."""
    from pipeline.render import decision_figures, monitoring_figures, ranking_figures
    from pipeline.render.palette import palette

    colours = palette(results)
    return {
        "ranking": ranking_figures.figures(results.ranking, colours),
        "decision": decision_figures.figures(results.decision, colours),
        "calibration": monitoring_figures.calibration_figures(results.calibration, colours),
        "stability": monitoring_figures.stability_figures(results.stability, colours),
    }
