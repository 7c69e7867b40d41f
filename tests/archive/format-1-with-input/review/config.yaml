report: {title: Review (synthetic), compare_with: clustered}
data: {path: scores.csv, label: y, event: 1, segments: [g], period: {column: d, every: month}}
models:
  - {name: a, score: s, probability: true, threshold: 0.3, baseline_auc: 0.9}
  - {name: b, score: t, probability: true, threshold: youden}
scenarios: [{name: calm, prevalence: 20%, population: 1000, capacity: 400}, {name: seen, prevalence: observed}]
cost_schemes:
  - {name: fixed, false_positive: 1, false_negative: 5}
  - {name: by amount, false_positive: 2, false_negative: {column: amount}}
limits:
  - {metric: auc, by: d, amber: 0.85, red: 0.7}
  - {metric: sensitivity, by: g, red: 0.5}
  - {metric: psi, amber: 0.1}
  - {metric: log_loss, red: 0.9}
  - {metric: slope, amber: 0.2}
  - {metric: brier, by: g, amber: 0.2}
email: {from: reports@example.org, to: [reviewer@example.org], smtp: {host: localhost}}
