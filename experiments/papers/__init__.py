"""Data and trained models that the papers' `run_*` scripts share."""
