"""From one report's runs to its entry in the pack. It repeats what the runs say, and computes no statistic."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from operator import attrgetter

from rankcut.archive.earlier import quotable
from rankcut.archive.key_figures import limits_status
from rankcut.archive.listing import ListedRun, latest_run
from rankcut.archive.stored import SealedRun
from rankcut.archive.verification import check_run
from rankcut.config.job import Job
from rankcut.delivery.timetable import next_run_due, timetable
from rankcut.errors import InputError, RankcutError
from rankcut.exhibits.alert import Alert
from rankcut.exhibits.fitness import FitLine
from rankcut.pack.inventory import ReportRuns
from rankcut.pack.records import ListedSignOff, PackAlert, PackedRun, PackEntry
from rankcut.pack.small_groups import without_small_groups
from rankcut.pack.trend import TrendSubject, last_of_each_date, looks_whole, trend_point
from rankcut.records.report import Appearance
from rankcut.sections.comparison.analysis import compare_limits
from rankcut.sections.limits.alerts import breach_alerts
from rankcut.sections.limits.records import LimitResult, is_about
from rankcut.sections.results import Results
from rankcut.sections.summary.exhibits.answers import fit_lines
from rankcut.sections.summary.exhibits.first_page import other_alerts
from rankcut.signoff.listing import list_sign_offs, role_key
from rankcut.text.messages import say


def pack_entry(report: ReportRuns, as_of: date) -> tuple[PackEntry, Appearance | None]:
    """The entry, and the look of the report if its latest run is whole. That run is checked as `verify` would."""
    chosen = latest_run(report.runs, until=as_of)
    shown = chosen or min(report.runs, key=attrgetter("as_of"))
    history = last_of_each_date(report.runs, as_of)
    older = [run for run in history if run.as_of != shown.as_of and run.folder != shown.folder]
    damage, latest, look, subject = shown.damage, None, None, TrendSubject()
    if chosen and chosen.sealed:
        try:
            check_run(chosen.sealed)
            results, job = chosen.sealed.results(), chosen.sealed.job()
            min_group = job.config.privacy.min_group
            with results.report.worded():
                results = _compared(_shown(chosen.sealed, min_group), older[-1] if older else None, min_group)
                latest = _packed_run(report, chosen.sealed, job, results, as_of)
            subject = TrendSubject(latest.model, latest.rule, chosen.sealed.key_figures.first_cell)
            look = results.report.look
        except RankcutError as error:
            damage = str(error)
    broken = {run.folder for run in report.runs if run.folder != shown.folder and not looks_whole(run)}
    trend = [trend_point(run, subject, whole=run.folder not in broken) for run in older]
    broken |= {run.folder for run, point in zip(older, trend, strict=True) if point.status == "damaged"}
    if chosen and chosen.as_of:
        point = trend_point(chosen, subject, whole=latest is not None)
        trend.append(point.model_copy(update={"status": latest.status}) if latest else point)
    titles = [run.sealed.manifest.title for run in (*report.runs, *history, shown) if run.sealed]
    entry = PackEntry(
        title=titles[-1] if titles else report.folder.name,
        config=report.config,
        folder=report.relative(shown.folder),
        as_of=shown.as_of,
        digest=shown.sealed.digest if shown.sealed else None,
        damage=report.relative(damage) if damage else None,
        latest=latest,
        trend=trend,
        damaged_runs=sorted(folder.name for folder in broken),
    )
    return entry, look


def _shown(run: SealedRun, min_group: int) -> Results:
    """A run's results as the pack may repeat them. From format 3 on, a run has pooled its own small groups."""
    return without_small_groups(run.results(), min_group) if run.manifest.format_version < 3 else run.results()


def _compared(results: Results, previous: ListedRun | None, min_group: int) -> Results:
    """A report that was never compared with its last run must not turn green in the pack by losing a limit."""
    if previous and previous.sealed and not (results.comparison and results.comparison.limits is not None):
        with suppress(RankcutError):  # the trend shows that run as damaged
            if previous.sealed.key_figures.status in ("red", "amber"):
                earlier = quotable(_shown(previous.sealed, min_group), results, min_group)
                return results.model_copy(update={"comparison": compare_limits(earlier, results)})
    return results


def _packed_run(report: ReportRuns, run: SealedRun, job: Job, results: Results, as_of: date) -> PackedRun:
    sign_offs, cell = list_sign_offs(run), run.key_figures.first_cell
    models, champion = job.config.models, job.config.champion_rule
    rules = [rule for rule in job.config.rules if champion in (None, rule.name)]
    model = (rules[0].model if rules else None) if champion else models[0]
    in_use = champion or (models[0].name if len(models) == 1 else None)
    ranked = next((found for found in results.ranking.models if model and found.name == model.name), None)
    recommendation, due = results.summary.recommendation, _due(job, run)
    by_role = {role_key(filed.record.role): filed.record for filed in sign_offs.filed}
    findings = [finding.on(as_of) for finding in results.findings if finding.status == "open"]
    fit = [line for line in fit_lines(results) if line.topic != "limits"]  # the status stands for those
    judged = [line for line in results.summary.fitness if line.role != "recommended" and line.topic != "limits"]
    own_limits, other_limits = _limits_by_owner(results)
    alerts = sorted(_alerts(results, own_limits, other_limits, fit), key=lambda alert: alert.tone != "red")
    changes = results.comparison.limits if results.comparison else None
    return PackedRun(
        has_outcomes=not results.lacks_outcomes,
        terms={str(term): forms for term, forms in results.report.terms.items()},
        locale=results.report.locale,
        tier=results.report.tier,
        owner=results.report.owner,
        status=limits_status(own_limits),
        challengers_status=limits_status(other_limits),
        limits_weakened=sum(change.weakens for change in changes or ()),
        fitness_concerns=list(dict.fromkeys(line.topic for line in judged if line.status == "concern")),
        in_use=in_use,
        version=model.version if model and in_use else None,
        model=model.name if model else None,
        rule=champion or next((rule.name for rule in rules if rule.model is model), None),
        auc=ranked.auc if ranked else None,
        auc_interval=ranked.auc_interval if ranked else None,
        ranking=results.summary.ranking,
        decision=" ".join(results.summary.advice) or results.summary.decision,
        action=recommendation.action if recommendation else None,
        cause=recommendation.cause if recommendation else None,
        switch_to=recommendation.rule if recommendation and recommendation.action == "switch" else None,
        cost_basis=f"{cell.scenario}, {cell.cost_scheme}" if cell else None,
        unit=cell.unit if cell else None,
        alerts=[PackAlert(label=alert.label, tone=alert.tone, text=alert.text) for alert in alerts],
        open_findings=sorted(findings, key=attrgetter("urgency")),
        sign_offs=[
            ListedSignOff(**{name: getattr(record, name) for name in ListedSignOff.model_fields})
            for record in by_role.values()
        ],
        not_signed=sign_offs.not_signed,
        damaged_sign_offs=[report.relative(problem) for problem in sign_offs.problems],
        schedule=job.config.schedule,
        next_run_due=due,
        run_is_overdue=due is not None and due < as_of,
    )


def _limits_by_owner(results: Results) -> tuple[list[LimitResult], list[LimitResult]]:
    """The checks on the rule in use, and those on its challengers. With no champion, all are of the first kind."""
    line = next((line for line in results.summary.fitness if line.role == "in_use"), None)
    own: list[LimitResult] = []
    others: list[LimitResult] = []
    for limit in results.limits:
        (own if line is None or is_about(limit, line.subject, line.model) else others).append(limit)
    return own, others


def _due(job: Job, run: SealedRun) -> date | None:
    with suppress(InputError):  # it has no schedule, or one that cannot be read; the entry says which
        return next_run_due(timetable(job).for_cron(), job.as_of, run.manifest.created.date())
    return None


def _alerts(
    results: Results, own_limits: list[LimitResult], other_limits: list[LimitResult], fit: list[FitLine]
) -> Iterator[Alert]:
    """The warnings of the report's own first page, but for the findings, which the pack judges on its own date."""
    results = results.model_copy(update={"findings": []})
    yield from breach_alerts(own_limits)
    yield from (alert for alert in results.alerts(leading=True) if alert.tone != "plain")
    for line in (line for line in fit if line.status in ("concern", "watch")):
        yield Alert(line.word, "red" if line.status == "concern" else "amber", f"{line.label}: {line.text}")
    yield from (Alert(say("Challenger"), "amber", alert.text) for alert in breach_alerts(other_limits))
    yield from other_alerts(results, fit)
