# yaml-language-server: $schema=config.schema.json
# Two rules known only by their rates. Prevalence alone reverses the choice between them.
report:
  title: Choice of inspection rule (invented example)
  purpose: Choose between two inspection rules, when defects may be rare or common.
  terms: {case: [part, parts], event: [defect, defects], non_event: [sound part, sound parts]}

actions: [accept, reject]

champion: A

models:
  - {name: A, sensitivity: 0.80, specificity: 0.90}
  - {name: B, sensitivity: 0.70, specificity: 0.96}

scenarios:
  - {name: low, prevalence: 2%, population: 10000}
  - {name: high, prevalence: 20%, population: 10000}

cost_schemes:
  - {name: ten to one, unit: EUR, false_positive: 1, false_negative: 10}
