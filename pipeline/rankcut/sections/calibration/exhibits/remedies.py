"""What follows from a finding on calibration: whether a bad year could explain it, and the recalibration."""

from collections.abc import Iterator
from typing import NamedTuple

from rankcut.exhibits.formats import COUNT, DECIMAL, PERCENT
from rankcut.exhibits.table import Abridge, Column, Table, in_workbook, joined
from rankcut.sections.calibration.records import CalibratedModel, Calibration, Miscalibration, Recalibration
from rankcut.text.messages import say
from rankcut.text.spelling import counted, exact, fixed, listed, p_value, percent, quoted, stated_percent

MOST_THRESHOLDS, MOST_LINES = 4, 21
METHODS = {
    "intercept": "Recalibrate {model} with a new intercept.",
    "logistic": "Recalibrate {model} with a new intercept and slope.",
}


class RemedyWords(NamedTuple):
    """What the page says of one model."""

    number: int
    bad_years: str
    remedy: str
    setting: str  # to paste into the config


def advice(calibration: Calibration) -> Iterator[RemedyWords]:
    for number, model in enumerate(calibration.models, 1):
        remedy, bad_years = calibration.remedy_for(model), _bad_years(calibration, model)
        if remedy and remedy.sql:
            setting = "score: {sql: '" + remedy.sql.replace("'", "''") + "'}"
            yield RemedyWords(number, bad_years, _remedy(model, remedy), setting)
        elif bad_years:
            yield RemedyWords(number, bad_years, "", "")


def _bad_years(calibration: Calibration, model: CalibratedModel) -> str:
    name = quoted(model.name)
    if test := model.one_factor:
        text = say(
            "With an asset correlation of {correlation}, the chance of at least this many {events} for {model} is {p}.",
            correlation=stated_percent(test.asset_correlation),
            model=name,
            p=p_value(test.p_with_correlation),
        )
        if not (test.concern_from and test.concern_from_if_independent):
            return f"{text} {say('In this sample, no excess of {events} could be a concern.')}"
        message = "That test has less power: a concern needs {needed} times the predicted {events}, not {independent}."
        needed, independent = fixed(test.concern_from, 2), fixed(test.concern_from_if_independent, 2)
        is_weaker = needed != independent and test.concern_from > test.concern_from_if_independent
        return f"{text} {say(message, needed=needed, independent=independent)}" if is_weaker else text
    gaps = [gap for gap in calibration.findings or () if gap.model == model.name and gap.chance_from_correlation]
    if not gaps:
        return ""
    gap = min(gaps, key=lambda gap: gap.by is not None)
    return say(
        "The tests take outcomes as independent, but risk rises and falls from year to year. The gap of {model} "
        "{where} could be chance if the asset correlation, which measures such swings, is {correlation} or more. If "
        "you have an estimate, set asset_correlation.",
        model=name,
        where=_where(gap),
        correlation=stated_percent(gap.chance_from_correlation or 0),
    )


def _where(gap: Miscalibration) -> str:
    if gap.by is None:
        return say("in the whole sample")
    return say(
        "in {value}" if gap.is_period else "for {by} {name}", value=gap.value, by=gap.by, name=quoted(gap.value or "")
    )


def _remedy(model: CalibratedModel, remedy: Recalibration) -> str:
    sentences = [say(METHODS[remedy.method], model=quoted(model.name)), say("Its ranking does not change.")]
    moved = [each for each in remedy.thresholds if each.after != each.before]
    if len(moved) == 1 == len(remedy.thresholds):
        sentences.append(say("To flag the same {cases}, move the threshold to {to}.", to=exact(moved[0].after)))
    elif moved:
        has_actions = len({each.action for each in moved}) > 1
        message = "{to} for {action} in {rule}" if has_actions else "{to} for {rule}"
        moves = [say(message, to=exact(each.after), rule=quoted(each.rule), action=each.action) for each in moved]
        sentences.append(
            say("To flag the same {cases}, move the thresholds to {to}.", to=listed(moves, MOST_THRESHOLDS))
        )
        if len(moves) > MOST_THRESHOLDS:
            sentences.append(say("All are {where}.", where=in_workbook("recalibration-formulas")))
    if remedy.rules_by_group:
        rules = listed([quoted(rule) for rule in remedy.rules_by_group])
        sentences.append(say("Put each group's thresholds in {rules} through the formula too.", rules=rules))
    if remedy.still_off:
        lines = counted(remedy.still_off, "grade" if model.grade_column else "band")
        sentences.append(
            say("Recalibration leaves {lines} clearly off, so the model itself needs review.", lines=lines)
        )
    return " ".join([*sentences, say("The new score for the config is:")])


def remedy_tables(calibration: Calibration) -> Iterator[Table]:
    proposed = [(model, remedy) for model in calibration.models if (remedy := model.recalibration) and remedy.sql]
    yield Table(
        "recalibration-formulas",
        say("The recalibrations that the data support"),
        [
            joined(remedy, model=model.name, moved=moved)
            for model, remedy in proposed
            for moved in remedy.thresholds or (None,)
        ],
        [
            Column(say("Model"), "model"),
            Column(say("Method"), "method"),
            Column(say("Intercept"), "intercept", DECIMAL),
            Column(say("Slope"), "slope", DECIMAL),
            Column(say("Formula"), "sql"),
            Column(say("Rule"), lambda row: row.moved and row.moved.rule),
            Column(say("Action"), lambda row: row.moved and row.moved.action),
            Column(say("Before"), lambda row: row.moved and row.moved.before, DECIMAL, over=say("Threshold")),
            Column(say("After"), lambda row: row.moved and row.moved.after, DECIMAL, over=say("Threshold")),
        ],
        on_page=False,
    )
    for number, model in enumerate(calibration.models, 1):
        if (remedy := model.recalibration) and remedy.held_out_probability is not None:
            yield _held_out(f"recalibration-{number}", calibration, model, remedy)


def _held_out(key: str, calibration: Calibration, model: CalibratedModel, remedy: Recalibration) -> Table:
    rows = [joined(grade, label=grade.grade) for grade in calibration.grades_of(model.name)]
    rows = rows or [
        joined(
            band,
            model=model.name,
            label=say("{lower} to {upper}", lower=percent(band.lower), upper=percent(band.upper)),
        )
        for band in model.bins
    ]
    return Table(
        key,
        say("{model} before and after recalibration, on held-out {cases}", model=quoted(model.name)),
        rows,
        [
            Column(say("Grade") if model.grade_column else say("Band"), "label"),
            Column(say("{Cases}"), "cases", COUNT, on_page=False),
            Column(say("Rate"), "event_rate", PERCENT, over=say("Observed")),
            Column(say("95% interval"), "interval", PERCENT.interval, over=say("Observed")),
            Column(say("Before"), "mean_probability", PERCENT, over=say("Predicted")),
            Column(say("After"), "recalibrated_probability", PERCENT, over=say("Predicted")),
        ],
        subtitle=say(
            "Over all {cases}: {observed} observed, {before} predicted before, and {after} after",
            observed=percent(remedy.event_rate),
            before=percent(remedy.mean_probability),
            after=percent(remedy.held_out_probability or 0),
        ),
        notes=[say("Each of {folds} folds is predicted from a fit to the others.", folds=remedy.folds)],
        cites=[remedy],
        abridge=Abridge(MOST_LINES),
        on_page=calibration.remedy_for(model) is not None,
    )
