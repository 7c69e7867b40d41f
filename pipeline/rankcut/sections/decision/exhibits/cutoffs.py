"""The cut-off table and its chart."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any

from rankcut.exhibits.figure import Figure, Plot, panel_width, spanning
from rankcut.exhibits.formats import PERCENT, ROUGH, THRESHOLD
from rankcut.exhibits.palette import Palette
from rankcut.exhibits.table import Abridge, Column, Table, cited, joined
from rankcut.sections.decision.exhibits.labels import flag_meaning
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.alternatives import CutoffStep
from rankcut.sections.decision.wording import basis, place
from rankcut.text.messages import say
from rankcut.text.spelling import percent, quoted

MOST_ROWS = 20
MOST_MODELS = 6  # in the chart


def tables(decision: Decision) -> Iterator[Table]:
    if not decision.cutoffs:
        return
    champion, first = decision.champion, decision.cutoffs[0]
    rows = [joined(step, model=t.model, comparison=t.comparison) for t in decision.cutoffs for step in t.steps]
    in_use = next((row.model for row in rows if champion in row.rules), None)

    strict = {rule.name for rule in decision.rules if rule.comparison in (">", "<")}

    def mark(row: Any) -> str | None:
        role = "in use" if champion in row.rules else "its rule" if row.rules else None
        is_strict = strict.intersection(row.rules[:1])  # the row shows its first rule's threshold
        marks = [role, "strict" if is_strict else None, None if row.within_capacity else "over capacity"]
        return ", ".join(filter(None, marks)) or None

    def cost_column(index: int, scheme: str) -> Column:
        cost = say("Cost in {scenario}" if decision.scenarios[1:] else "Cost", scenario=quoted(first.scenario))
        heading, over = (scheme, cost) if decision.cost_schemes[1:] else (cost, "")
        return Column(heading, lambda row: row.costs[index], ROUGH, over)

    bases = list(dict.fromkeys(_bases(decision)))
    if len(bases) > 1:
        bases = [f"{unit} for {quoted(name)}" for name, unit in zip(first.cost_schemes, _bases(decision), strict=True)]
    yield Table(
        "cutoffs",
        "What other thresholds would do, in-sample",
        rows,
        [
            Column("Model", "model", on_page=False),
            Column("Threshold", "threshold", THRESHOLD),
            Column("Flagged", "flag_rate", PERCENT, over=say("Share of {cases}")),
            Column("Flagged, with unknown outcomes", "flag_rate_with_unknown", PERCENT, over=say("Share of {cases}")),
            Column("Passed", "pass_rate", PERCENT, over=say("Share of {cases}")),
            Column(
                "Of those passed",
                "event_rate_passed",
                PERCENT,
                over=say("{Event} rate"),
                null=say("No {case} is passed"),
            ),
            Column(
                "Marginal", "marginal_event_rate", PERCENT, over=say("{Event} rate"), null=say("No {case} is flagged")
            ),
            Column(say("{Events} caught"), "sensitivity", PERCENT),
            *(cost_column(index, scheme) for index, scheme in enumerate(first.cost_schemes) if bases),
            Column("Note", mark),
            Column("Rules", lambda row: "; ".join(row.rules) or None, on_page=False),
        ],
        notes=[
            *flag_meaning(decision),
            say("The marginal {event} rate is that of the {cases} which a row flags and the row above does not."),
            *(["A score equal to the threshold is flagged, unless the row says strict."] if strict else []),
            *([say("Costs are in {units}.", units="; ".join(bases))] if bases else []),
            *([] if decision.costs_hold else [say("Rates are those of the {cases} with an outcome alone.")]),
        ],
        cites=decision.cutoffs,
        group=attrgetter("model"),
        tone=lambda row: "strong" if row.rules else "",
        abridge=Abridge(
            MOST_ROWS,
            lambda row: row.model != in_use,
            "the model in use and the first others" if in_use else "the first models",
        ),
    )


def figures(decision: Decision, palette: Palette) -> Iterator[Figure]:
    shown = decision.cutoffs[:MOST_MODELS]
    if not any(len(table.steps) > 1 for table in shown):
        return
    measures: list[tuple[str, str, Callable[[CutoffStep], float | None]]] = [
        (say("{Events} caught"), ".1~%", attrgetter("sensitivity")),
        (say("{Event} rate of those passed"), ".2~%", attrgetter("event_rate_passed")),
    ]
    notes = flag_meaning(decision)
    notes += ["Marks are the models' rules."] if any(step.rules for table in shown for step in table.steps) else []
    if decision.costs_hold and (schemes := shown[0].cost_schemes):
        large = any(abs(step.costs[0]) >= 1000 for table in shown for step in table.steps)
        measures.append((_bases(decision)[0], "~s" if large else ",~r", lambda step: step.costs[0]))
        cells = [c for c in decision.cells if (c.scenario, c.cost_scheme) == (shown[0].scenario, schemes[0])]
        if where := place(cells, decision):
            notes.append(say("Costs are those {where}.", where=where))
    series = palette.of_models(table.model for table in shown)
    x = spanning(
        say("Share of {cases} flagged"), [0, *(s.flag_rate for table in shown for s in table.steps)], ".2~%", unit=True
    )
    plots = []
    for title, spelt, measure in measures:
        lines = [[(step, y) for step in table.steps if (y := measure(step)) is not None] for table in shown]
        y_axis = spanning(title, [y for line in lines for _, y in line], spelt, unit="%" in spelt)
        plot = Plot(x, y_axis, series, panel_width(len(measures)), 165, left=42)
        plot.lines((index, [(step.flag_rate, y) for step, y in line]) for index, line in enumerate(lines))
        plot.points((index, step.flag_rate, y) for index, line in enumerate(lines) for step, y in line if step.rules)
        plots.append(plot)
    if len(decision.cutoffs) > len(shown):
        notes.append(say("Shows the first {shown} of {all} models.", shown=len(shown), all=len(decision.cutoffs)))
    legend = [entry.drawn_as("both") for entry in series]
    yield Figure(
        "cutoffs-chart",
        _finding(decision),
        "Other thresholds, in-sample",
        plots,
        legend,
        cited(shown),
        notes,
        decision.costs_hold,
    )


def _bases(decision: Decision) -> list[str]:
    """The unit and population of each cost column."""
    table = decision.cutoffs[0]
    cells = {cell.cost_scheme: cell for cell in decision.cells if cell.scenario == table.scenario}
    return [basis(cells[scheme]) for scheme in table.cost_schemes] if decision.costs_hold else []


def _finding(decision: Decision) -> str:
    """What the last step adds to the rule in use or, failing that, to the first step."""
    tables = [table for table in decision.cutoffs if len(table.steps) > 1]
    in_use = ((table, step) for table in tables for step in table.steps[:-1] if decision.champion in step.rules)
    table, start = next(in_use, (tables[0], tables[0].steps[0]))
    end = table.steps[-1]
    return say(
        "{model} catches {caught} of {events} by flagging {flagged} of {cases}, and {most} by flagging {most_flagged}",
        model=quoted(table.model),
        caught=percent(start.sensitivity),
        flagged=percent(start.flag_rate),
        most=percent(end.sensitivity),
        most_flagged=percent(end.flag_rate),
    )
