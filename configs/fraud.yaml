# yaml-language-server: $schema=config.schema.json
# From a live policy with four actions to a tuned one, with the SQL to deploy it. make_examples.py writes the data.
report:
  title: Card fraud policy (synthetic example)
  purpose: Decide whether to replace the live fraud policy without hiring more reviewers.
  owner: Fraud Strategy
  reviewers: [Head of Model Risk, Head of Fraud]
  terms: {case: [payment, payments], event: [fraud, frauds], non_event: [good payment, good payments]}

data:
  path: data/synthetic_payments.parquet
  label: fraud
  event: 1
  id: payment
  segments: [channel]
  period: {column: paid_on, every: quarter}

actions: [approve, verify by SMS, review, decline]

models:
  - {name: old model, score: p_live, probability: true}
  - {name: new model, score: p_new, probability: true}

champion: live

policies:
  - name: live
    model: old model
    steps:
      - {action: decline, when: amount > 2000 or p_live >= 0.8}
      - {action: review, when: p_live * amount >= 60}
      - {action: verify by SMS, when: p_live >= 0.05}
  - name: tuned
    model: new model
    thresholds: {min_cost: {scenario: expected, cost_scheme: standard}}
    by: channel

scenarios:
  - {name: expected, prevalence: 1.2%, population: 1000000, capacity: {review: 5000}, source: Invented for this example}
  - {name: attack, prevalence: 2%, population: 1000000, capacity: {review: 5000}, source: Invented for this example}

cost_schemes:
  - name: standard
    unit: USD
    loss: {column: amount}    # of a fraud that is approved
    actions:
      verify by SMS: {cost: 0.05, stops: 50%, harm: 1.5}            # some customers give up
      review: {cost: 6, stops: {between: [80%, 95%]}}               # an analyst misses some frauds
      decline: {stops: 100%, harm: {fixed: 80, column: amount, times: 0.1}}
    source: Invented for this example

limits:
  - {metric: flag_rate, rule: live, action: decline, amber: 0.5%, red: 1%}

assumptions:
  - The payments, scores and costs are synthetic.
  - Every payment's outcome is known, even where it was declined.
