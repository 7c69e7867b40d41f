"""The largest inputs that rankcut accepts. Anything past them is refused before the work starts."""

CONFIG_BYTES = 1_000_000
CONFIG_VALUES = 50_000  # after YAML aliases are expanded
CONFIG_DEPTH = 20
NAME_LENGTH = 120
MODELS = 40
RULES = 80
ACTIONS = 6
STEPS = 200  # in one policy
CELLS = 400  # scenarios times cost schemes
BREAK_EVENS = 50_000  # pairs of rules times (scenarios plus cost schemes)
RANGES_PER_SCHEME = 10  # each doubles the corners that are checked
FINDINGS = 500
SEGMENT_COLUMNS = 12
SLICES_PER_COLUMN = 250
SLICE_RECORDS = 50_000  # models plus rules, times the slices of all columns; with the next, under 2 GB
LIMIT_CHECKS = 50_000  # each limit, for each model, rule or input, in each slice of its `by`
INPUTS = 500
TEXTS_PER_INPUT = 1_000
DESIGN_FILE_BYTES = 500_000  # the logo, and each overriding template
RECORD_BYTES = 1 << 24  # one row of a CSV or JSON file
FILES_PER_PATH = 20_000
OBJECTS_PER_ADDRESS = 200_000  # listed below the part of an address that has no wildcard
SPARK_EVENT_SCORES = 20_000_000  # events times models: each executor's workers get a copy
