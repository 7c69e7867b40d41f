"""The methods that each release revised, and the fields of results.json that they move.

When an earlier run is computed again, a change in one of these fields is a remark. Any other change is a difference,
so counts and estimates must still agree. A release that revises a method adds it here, as narrowly as it can.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from rankcut.config import Config
from rankcut.config.privacy import PrivacyConfig
from rankcut.workflow.differences import Difference


@dataclass(frozen=True)
class Revision:
    method: str
    fields: str  # a regular expression for the fields, each with everything below it
    applies: Callable[[Config], bool] = lambda _: True
    only_where_undefined: bool = False  # it gives a value where there was none, and moves no value

    def explains(self, difference: Difference, config: Config) -> bool:
        if self.only_where_undefined and difference.stored is not None:
            return False
        return bool(re.fullmatch(rf"({self.fields})(\..*)?", difference.field)) and self.applies(config)


def _has_per_case_costs(config: Config) -> bool:
    return any(scheme.per_case for scheme in config.cost_schemes)


def _has_capacity(config: Config) -> bool:
    return any(scenario.capacity is not None for scenario in config.scenarios)


def _cross_validates_clusters(config: Config) -> bool:
    data = config.data
    return bool(data and data.cluster and not data.choose_on) and any(rule.chosen for rule in config.rules)


WORDING = Revision(  # any release may word a finding differently, or state more of what it assumes
    "the wording",
    r"methods|assumptions|notices|comparison\.assumptions|summary\.(ranking|decision|agreement|flips|advice)"
    r"|.*\.(assumptions|statement|title|description|origin|barred|undefined)",
)
REVISIONS: dict[str, list[Revision]] = {
    "0.2.0": [
        Revision("which slices are calibrated", r"calibration\.slices", only_where_undefined=True),
        Revision(
            "what counts as a small period for PSI",
            r"limits\.small",
            lambda config: any(limit.metric == "psi" for limit in config.limits),
        ),
        Revision(
            "the calibration slope and intercept with impossible outcomes",
            r"calibration\.(models|slices)\.(slope|intercept)|limits\.value",
            only_where_undefined=True,
        ),
        Revision("the AUC interval", r"ranking\.(models|slices)\.auc_interval"),
        Revision("the intervals of cross-validated rates", r"decision\.rules\.cross_validated\.\w+_interval"),
        Revision(
            "what counts as a small sample",
            r".*\.small|ranking\.pairs\.verdict|summary\.lead_is_clear",
            lambda config: bool(config.data and (config.data.weight or config.data.cluster)),
        ),
        Revision(
            "the status of a limit in a small slice, or with an impossible outcome",
            r"limits\.status",
            lambda config: any(m.by or m.metric in ("psi", "log_loss", "slope", "intercept") for m in config.limits),
        ),
        Revision(
            "the calibration bands' test under sampling weights or clusters",
            r"calibration\.models\.bins\.(interval|p_underestimated|p_overestimated|finding)",
            lambda c: bool(c.data and (c.data.cluster or (c.data.weight and c.data.weight.kind == "sampling"))),
        ),
        Revision(
            "the error of an observed prevalence and of per-case costs",
            r"decision\.cells\.(costs\.(excess_)?interval|too_close_to_call|close_rivals)",
            lambda config: (
                _has_per_case_costs(config) or any(s.prevalence is None for s in config.scenarios_or_default)
            ),
        ),
        Revision(
            "the degrees of freedom of clustered rows",
            r"decision\.((rules|slices)\.\w+_interval|cells\.(costs\.(excess_)?interval|too_close_to_call|close_rivals))",
            lambda config: bool(config.data and config.data.cluster),
        ),
        Revision("the doubt about capacity", r"decision\.cells\.too_close_to_call", _has_capacity),
        Revision("the break-even ratios of per-case costs", r"decision\.break_even_cost_ratios", _has_per_case_costs),
        Revision("the preference map", r"decision\.preference_map"),
        Revision("the carry-over test", r"decision\.carry_over\.(status|(earlier|later)(_rate)?|change|interval)"),
        Revision(
            "the folds of clustered rows",
            r"decision\.(rules\.cross_validated|projections|cells|break_even_\w+|regrets|operating_points"
            r"|equal_cost_lines)|summary\.disagree|limits\.(value|status)|comparison",
            _cross_validates_clusters,
        ),
    ],
}


def as_released(config: Config, release: str | None) -> Config:
    """The config with the defaults of the release that ran it. Before 0.2.0, no group was too small to be shown."""
    if release is None or _number(release) >= [0, 2, 0]:
        return config
    return config.model_copy(update={"privacy": PrivacyConfig(min_group=0)})


def revisions_since(release: str) -> list[Revision]:
    later = (revision for name, listed in REVISIONS.items() if _number(name) > _number(release) for revision in listed)
    return [*later, WORDING]


def _number(release: str) -> list[int]:
    return [int(part) for part in re.findall(r"[0-9]{1,9}", release)[:3]]
