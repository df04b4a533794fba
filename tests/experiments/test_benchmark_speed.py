from types import SimpleNamespace

import pytest

from benchmarks import speed


def test_rates_leave_out_warming_up(monkeypatch):
    clock, warmed = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now), set()

    def taking(seconds):
        def predict(texts):
            clock.now += seconds * len(texts) + 5 * (seconds not in warmed)
            warmed.add(seconds)

        return predict

    monkeypatch.setattr(speed, "time", clock)
    monkeypatch.setattr(speed.gc, "freeze", lambda: None)
    contenders = {"quick": taking(0.001), "slow": taking(0.1)}
    rates = speed.time_predictions(contenders, ["好", "語"], size=32, seconds=5)
    assert rates == pytest.approx({"quick": 1000, "slow": 10})


def test_the_report_divides_by_both_peers():
    rates = {"clean": {"SVM": 100.0, "fastText": 200.0, "ours": 300.0}}
    assert "| ours | 300 (1.50×, 3.0×) |" in speed.report(rates, rates)
