report:
  title: Stored run (synthetic)
  compare_with: previous
  commentary: {summary: Every section of format 1 is in this run.}
data:
  path: scores.csv
  label: y
  event: 1
  segments: [g]
  period: {column: d, every: month}
models:
  - {name: a, score: s, probability: true, threshold: youden, baseline_auc: 0.9}
  - {name: b, score: t}
  - {name: manual, sensitivity: 0.7, specificity: 0.8}
scenarios: [{name: calm, prevalence: 20%, population: 1000, capacity: 400}]
cost_schemes:
  - {name: fixed, false_positive: 1, false_negative: 5}
  - {name: by amount, false_positive: 2, false_negative: {column: amount}}
limits: [{metric: brier, by: g, amber: 0.1}]
