"""Saved models: opening them, and bringing older formats up to date."""
