report: {title: Small group (synthetic)}
data: {path: scores.csv, label: y, event: 1, segments: [g], period: {column: d, every: month}}
models: [{name: a, score: s, threshold: 0.5}]
limits: [{metric: sensitivity, by: g, red: 0.3}, {metric: sensitivity, by: d, red: 0.3}]
