# yaml-language-server: $schema=config.schema.json
# The best ranker is not the cheapest rule. `make report` writes the synthetic data and runs this.
report:
  title: Claims triage (synthetic example)
  purpose: Choose the model that flags motor claims for a fraud investigation.
  owner: Model Risk
  reviewers: [Head of Model Risk, Head of Claims]
  terms: {case: [claim, claims], event: [fraud, frauds], non_event: [honest claim, honest claims]}

data:
  path: data/synthetic_claims.csv
  label: fraud
  event: 1
  id: claim_id
  period: {column: filed_on, every: quarter}

actions: [pay, investigate]

champion: boosted trees

models:
  - name: boosted trees
    score: p_boosted
    probability: true
    threshold: 0.1
    baseline_auc: 0.87
  - name: network score
    score: p_network
    probability: true
    threshold: 0.15

scenarios:
  - {name: calm, prevalence: 2%, population: 100000, source: Invented for this example}
  - {name: expected, prevalence: 5%, population: 100000, source: Invented for this example}
  - {name: fraud wave, prevalence: 12%, population: 100000, source: Invented for this example}

cost_schemes:
  - name: standard
    unit: EUR
    loss: 2800                                # a fraudulent claim that is paid
    actions:
      investigate: {cost: 400, stops: 100%}
    source: Invented for this example

limits:
  - {metric: auc, model: boosted trees, amber: 0.82, red: 0.78}

assumptions:
  - The claims, scores and costs are synthetic.
