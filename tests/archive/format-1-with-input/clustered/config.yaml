report: {title: Clustered sample (synthetic)}
data: {path: scores.csv, label: y, event: 1, cluster: customer, weight: {column: w, kind: sampling}}
models:
  - {name: a, score: s, probability: true, threshold: [0.3, youden]}
cost_schemes: [{name: fixed, false_positive: 1, false_negative: 3}]
limits: [{metric: sensitivity, amber: 0.5}, {metric: auc, red: 0.6}]
