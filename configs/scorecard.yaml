# yaml-language-server: $schema=config.schema.json
# Monitoring of a synthetic scorecard, with the faults that configs/make_examples.py plants and lists. It sets no limit.
# Run it with --as-of 2026-12-31. For a twin with no faults, read data/synthetic_applications_sound.parquet instead.
report:
  title: Application scorecard (synthetic example)
  purpose: Check that the scorecard is still fit for referring applications to an underwriter.
  owner: Model Risk
  tier: high
  reviewers: [Head of Model Risk]
  terms:
    case: [application, applications]
    event: [default, defaults]
    non_event: [good loan, good loans]
    unknown_case: [rejected applicant, rejected applicants]

data:
  path: data/synthetic_applications.parquet
  label: defaulted
  event: 1
  id: application
  period: {column: opened, every: quarter}
  unlabelled: keep                                    # a rejected applicant never has an outcome
  outcome_window: {length: 6 months, from: opened}
  reference: {name: development, path: data/synthetic_development.parquet}
  inputs: [debt_to_income, income, region]

champion: scorecard

models:
  - {name: scorecard, version: '2.4', score: pd, probability: true, grade: grade, threshold: 0.07}

scenarios:
  - {name: next year, prevalence: {between: [5%, 8%]}, population: 30000, source: Invented for this example}

cost_schemes:
  - {name: standard, unit: EUR, false_positive: 150, false_negative: 2000, source: Invented for this example}

assumptions:
  - The applications, scores and costs are synthetic.
