report: {title: Monitoring (synthetic), tier: high, reviewers: [Model Risk], compare_with: earlier}
data:
  path: scores.csv
  where: sample = 'now'
  label: y
  event: 1
  id: id
  unlabelled: keep
  segments: [{column: g, reference: north}]
  period: {column: d, every: month}
  reference: {name: development, path: scores.csv, where: sample = 'dev'}
  inputs: [amount, g]
champion: a
models:
  - {name: a, version: '1', score: s, probability: true, grade: grade, threshold: 0.5, baseline_auc: 0.9}
  - {name: b, score: t, threshold: youden}
scenarios: [{name: calm, prevalence: {between: [15%, 25%]}, population: 1000, capacity: 600}]
cost_schemes: [{name: by amount, false_positive: 2, false_negative: {column: amount}}]
limits:
  - {metric: auc, model: a, by: d, red: 0.7}
  - {metric: auc, model: b, versus: a, red: -0.01}
  - {metric: input_psi, amber: 0.1}
findings: [{id: F-1, title: Recalibrate, severity: high, owner: Credit Risk, due: 2026-09-30, status: open}]
