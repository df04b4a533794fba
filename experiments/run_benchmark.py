"""Run one of the benchmarks: `python experiments/run_benchmark.py NAME --help`."""

from dispatch import dispatch

if __name__ == "__main__":
    dispatch("benchmarks")
