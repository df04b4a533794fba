from types import SimpleNamespace

import pytest

from benchmarks import speed


@pytest.mark.parametrize(("per_text", "sizes"), [(0.001, [1, 32, 1024]), (0.1, [1, 32])])
def test_rates_leave_out_warming_up_and_very_slow_calls(monkeypatch, per_text, sizes):
    clock, seen = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now), set()

    def predict(texts):
        clock.now += per_text * len(texts) + 0.5 * (len(texts) not in seen)
        seen.add(len(texts))

    monkeypatch.setattr(speed, "time", clock)
    row = speed.Row("model", 0, {"Python": predict})
    speed.time_predictions([row], ["好", "語"], seconds=5)
    rates = {size: row.rate(way, size) for way, size in row.rates}
    assert rates == pytest.approx(dict.fromkeys(sizes, 1 / per_text))
