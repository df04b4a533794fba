"""Rebuild one of the shipped assets: `python experiments/make_asset.py NAME --help`."""

from dispatch import dispatch

if __name__ == "__main__":
    dispatch("assets")
