# yaml-language-server: $schema=config.schema.json
# A periodic review of synthetic loans, with a decline planted from September.
# It breaches a red limit, so the command exits with 3. Write its data first with configs/make_examples.py.
report:
  title: Annual review of the loan scorecard (synthetic example)
  purpose: Decide whether to keep the scorecard for early-warning calls.
  owner: Model Risk
  reviewers: [Head of Model Risk]
  classification: Synthetic data
  terms: {case: [loan, loans], event: [default, defaults], non_event: [good loan, good loans]}

data:
  path: data/synthetic_loans.parquet
  label: defaulted
  event: yes
  id: loan_id
  segments: [channel]
  period: {column: observed_on, every: month}

champion: scorecard

models:
  - name: scorecard
    version: '3.1'
    score: pd_scorecard
    probability: true
    threshold: 0.12
    baseline_auc: 0.845
  - name: challenger
    score: pd_challenger
    probability: true
    threshold: {max_flagged: 20%}

scenarios:
  - {name: base, prevalence: 8%, population: 50000}
  - {name: downturn, prevalence: 14%, population: 50000, capacity: 13000}

cost_schemes:
  - name: exposure
    unit: EUR
    false_positive: 90
    true_positive: 90
    false_negative: {column: exposure, times: 0.12}
    source: Invented for this example

limits:
  - {metric: auc, model: scorecard, by: observed_on, amber: 0.78, red: 0.74}
  - {metric: sensitivity, by: channel, amber: 0.55, red: 0.45}
  - {metric: psi, amber: 0.1, red: 0.25}
  - {metric: observed_to_expected, amber: 0.1, red: 0.25}

assumptions:
  - The loans, scores and costs are synthetic.
