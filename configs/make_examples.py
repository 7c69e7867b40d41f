"""Write the synthetic score files that the example configs read, into configs/data/. The seeds are fixed."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

FOLDER = Path(__file__).parent / "data"


def probability(likelihood_ratio: np.ndarray, prevalence: float | np.ndarray) -> np.ndarray:
    odds = likelihood_ratio * prevalence / (1 - prevalence)
    return np.clip(np.round(odds / (1 + odds), 5), 0.00001, 0.99999)


def likelihood_ratio(signal: np.ndarray, shift: float) -> np.ndarray:
    """Of a unit normal signal that is `shift` higher for events."""
    return np.exp(shift * (signal - shift / 2))


def signals(rng: np.random.Generator, *shifts: np.ndarray) -> list[np.ndarray]:
    """One signal for each model. Their noise is correlated, as that of real models is."""
    shared = rng.normal(size=len(shifts[0]))
    return [shift + 0.6 * shared + 0.8 * rng.normal(size=len(shift)) for shift in shifts]


def claims(rows: int = 60_000, prevalence: float = 0.05) -> pl.DataFrame:
    """One model sees all fraud dimly. The other sees organised fraud sharply, and little else."""
    rng = np.random.default_rng(2026)
    fraud = rng.random(rows) < prevalence
    organised = fraud & (rng.random(rows) < 0.45)
    broad, network = signals(rng, 1.6 * fraud, np.where(organised, 3.6, 0.5 * fraud))
    network_ratio = 0.45 * likelihood_ratio(network, 3.6) + 0.55 * likelihood_ratio(network, 0.5)
    return pl.DataFrame(
        {
            "claim_id": [f"C{number:06}" for number in range(rows)],
            "filed_on": [date(2026, 1, 1) + timedelta(days) for days in rng.integers(0, 365, rows).tolist()],
            "fraud": fraud.astype(int),
            "p_boosted": probability(likelihood_ratio(broad, 1.6), prevalence),
            "p_network": probability(network_ratio, prevalence),
        }
    )


def loans(rows: int = 96_000, prevalence: float = 0.08) -> pl.DataFrame:
    """A year of loans. From September the scorecard loses its grip; the challenger does not."""
    rng = np.random.default_rng(2027)
    default = rng.random(rows) < prevalence
    month = rng.integers(1, 13, rows)
    decline = np.clip(month - 8, 0, None) / 4
    scorecard, challenger = signals(rng, (1.45 - 0.65 * decline) * default, 1.35 * default)
    return pl.DataFrame(
        {
            "loan_id": np.arange(rows),
            "observed_on": [date(2026, m, d) for m, d in zip(month, rng.integers(1, 29, rows), strict=True)],
            "channel": rng.choice(["branch", "broker", "online"], rows, p=[0.5, 0.15, 0.35]),
            "exposure": rng.lognormal(8.6, 0.6, rows).round(),
            "defaulted": np.where(default, "yes", "no"),
            "pd_scorecard": probability(likelihood_ratio(scorecard - 0.35 * decline, 1.45), prevalence),
            "pd_challenger": probability(likelihood_ratio(challenger, 1.35), prevalence),
        }
    )


def applications(first: date, months: int, seed: int, *, faults: bool = False, rows: int = 60_000) -> pl.DataFrame:
    """Loan applications with a scorecard's probability of default and its grade. One in eight has no outcome.

    Four faults can be planted. Debt rises, month by month. The scorecard ranks less well. It puts risk too low, most
    of all in its best grades. And the applicants with no outcome are the rejected ones, not a random few.
    """
    rng = np.random.default_rng(seed)
    month = rng.integers(0, months, rows)
    debt, history = rng.normal(size=(2, rows))
    predicted = 1 / (1 + np.exp(3.3 - 0.25 * debt - 1.1 * history))
    grade = 1 + np.searchsorted([0.008, 0.015, 0.025, 0.04, 0.07, 0.12, 0.2], predicted)
    risk, no_outcome = predicted, rng.random(rows) < 1 / 8
    if faults:
        debt = debt + 1.1 * month / months
        risk = 1 / (1 + np.exp(0.4) * (1 / predicted - 1) ** 0.75)
        no_outcome = rng.random(rows) < np.where(grade >= 6, 0.45, 0.04)
    elapsed = first.month - 1 + month
    return pl.DataFrame(
        {
            "application": seed * 10**6 + np.arange(rows),
            "opened": [date(first.year + m // 12, m % 12 + 1, 15) for m in elapsed.tolist()],
            "debt_to_income": (0.3 * np.exp(0.3 * debt)).round(3),
            "income": rng.lognormal(10.6, 0.4, rows).round(-2),
            "region": rng.choice(["east", "north", "south", "west"], rows),
            "pd": predicted.round(5),
            "grade": grade,
            "defaulted": pl.Series(rng.random(rows) < risk).cast(pl.Int8).scatter(np.flatnonzero(no_outcome), None),
        }
    )


def payments(rows: int = 200_000) -> pl.DataFrame:
    """Card payments, with the model in use and a sharper one. Fraud is commoner online, and takes larger amounts."""
    rng = np.random.default_rng(2028)
    channel = rng.choice(["app", "shop", "web"], rows, p=[0.3, 0.3, 0.4])
    prevalence = np.select([channel == "shop", channel == "app"], [0.004, 0.01], 0.02)
    fraud = rng.random(rows) < prevalence
    live, new = signals(rng, 2.2 * fraud, 2.6 * fraud)
    return pl.DataFrame(
        {
            "payment": np.arange(rows),
            "paid_on": [date(2026, 1, 1) + timedelta(days) for days in rng.integers(0, 365, rows).tolist()],
            "channel": channel,
            "amount": rng.lognormal(4.2 + 0.5 * fraud + 0.5 * (channel == "web"), 0.8).round(2),
            "fraud": fraud.astype(int),
            "p_live": probability(likelihood_ratio(live, 2.2), prevalence),
            "p_new": probability(likelihood_ratio(new, 2.6), prevalence),
        }
    )


def renewals(rows: int = 20_000, prevalence: float = 0.1) -> pl.DataFrame:
    """Insurance policies that came up for renewal, with one model's probability of a lapse."""
    rng = np.random.default_rng(2029)
    lapsed = rng.random(rows) < prevalence
    (signal,) = signals(rng, 1.2 * lapsed)
    return pl.DataFrame(
        {
            "premium": rng.lognormal(6.3, 0.4, rows).round(),
            "lapsed": lapsed.astype(int),
            "p_lapse": probability(likelihood_ratio(signal, 1.2), prevalence),
        }
    )


def hourly_scores(stays: int = 2_000, hours: int = 36) -> pl.DataFrame:
    """Hospital stays, scored every hour. Both scores climb as sepsis nears, and the new one climbs sooner."""
    rng = np.random.default_rng(2030)
    stay, hour = np.divmod(np.arange(stays * hours), hours)
    onset = np.where(rng.random(stays) < 0.1, rng.integers(12, hours, stays), np.inf)[stay]
    ward, new = signals(rng, *(4 * np.exp(np.minimum(hour - onset, 0) / lead) for lead in (3, 7)))
    return pl.DataFrame(
        {
            "stay": stay,
            "hour": hour,
            "sepsis": np.isfinite(onset).astype(int),
            "onset_hour": pl.Series(onset).replace(np.inf, None),
            "ward_score": ward.round(2),
            "new_score": new.round(2),
        }
    )


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    claims().write_csv(FOLDER / "synthetic_claims.csv", float_scientific=False)
    payments().write_parquet(FOLDER / "synthetic_payments.parquet")
    renewals().write_csv(FOLDER / "synthetic_renewals.csv", float_scientific=False)
    hourly_scores().write_parquet(FOLDER / "synthetic_hourly.parquet")
    loans().write_parquet(FOLDER / "synthetic_loans.parquet")
    applications(date(2022, 1, 1), 12, seed=3, rows=40_000).write_parquet(FOLDER / "synthetic_development.parquet")
    applications(date(2025, 1, 1), 24, seed=4, faults=True).write_parquet(FOLDER / "synthetic_applications.parquet")
    applications(date(2025, 1, 1), 24, seed=4).write_parquet(FOLDER / "synthetic_applications_sound.parquet")
