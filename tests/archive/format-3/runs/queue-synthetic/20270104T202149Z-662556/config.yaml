report: {title: Queue (synthetic), reviewers: [Model Risk, Owner], length: brief}
data: {path: scores.csv, where: sample = 'now', label: y, event: 1, missing: exclude, period: {column: d, every: month}}
champion: a
models:
  - {name: a, score: s, threshold: 0.5}
  - {name: b, score: t, threshold: 0.4}
scenarios:
  - {name: tight, prevalence: observed, population: 1000, capacity: 170}
  - {name: roomy, prevalence: 20%, population: 1000, capacity: 180}
cost_schemes:
  - {name: fixed, unit: EUR, false_positive: 2, false_negative: 9}
  - {name: by amount, unit: EUR, false_positive: 2, false_negative: {column: amount}}
limits: [{metric: auc, model: a, amber: 0.85, red: 0.7}]
email: {from: reports@example.org, to: [ann@example.org], smtp: {host: 127.0.0.1, port: 1, security: none}}
