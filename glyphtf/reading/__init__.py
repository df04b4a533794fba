"""Disguises undone: one file for each kind, and one decoder."""
