"""The largest inputs that are accepted. docs/models.md states them."""

MAX_TEXT_BYTES = 16_000_000  # four million characters of any script
MAX_CHARACTERS = 4_000_000  # what a model reads of a text, which may grow when it is normalised
MAX_LABELS = 10_000
MAX_FILE_BYTES = 500_000_000
MAX_WEIGHTS = 50_000_000  # in an n-gram model's table
