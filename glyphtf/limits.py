"""The largest inputs that are accepted. docs/models.md states them."""

MAX_TEXT_BYTES = 16_000_000  # four million characters of any script
MAX_LABELS = 10_000
MAX_FILE_BYTES = 500_000_000
