report: {title: Policies (synthetic), terms: {case: [payment, payments], event: [fraud, frauds]}, locale: de-DE}
data:
  path: scores.csv
  where: sample = 'now'
  label: y
  event: 1
  missing: exclude
  segments: [g]
  period: {column: d, every: month}
  reference: {name: development, path: scores.csv, where: sample = 'dev'}
actions: [approve, review, decline]
champion: live
models: [{name: a, score: s, probability: true, grade: grade}, {name: b, score: t}]
policies:
  - {name: live, model: a, thresholds: {review: 0.8, decline: 0.9}}
  - {name: steps, model: b, steps: [{action: decline, when: t >= 0.7}, {action: review, when: t * amount >= 10}]}
  - {name: tuned, model: a, by: g, thresholds: {min_cost: {scenario: month, cost_scheme: usual}}}
scenarios: [{name: month, prevalence: observed, population: 1000, capacity: {review: 100}}]
cost_schemes:
  - {name: usual, unit: EUR, loss: 30, actions: {review: {cost: 2, stops: 80%}, decline: {stops: 1, harm: 12}}}
