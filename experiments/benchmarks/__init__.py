"""Accuracy and speed beside the peers. `run_benchmark.py NAME` runs one."""
