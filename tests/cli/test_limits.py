"""Input past a stated limit, and a machine that runs out of room."""

import gzip
import json
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from checks import rewritten
from glyphtf.limits import MAX_FILE_BYTES, MAX_LABELS, MAX_TEXT_BYTES

FORMAT_1 = Path(__file__).parents[1] / "stored/format1/ngram.keras"

# After one small run has loaded the libraries, the process may grow by 300 MB.
CAPPED = """
import contextlib, io, json, resource, sys
from glyphtf.cli import main

def run(arguments):
    with contextlib.redirect_stderr(io.StringIO()) as err, contextlib.redirect_stdout(None):
        try:
            main(arguments)
        except SystemExit as exit_:
            return exit_.code, err.getvalue()

first, *others = json.load(sys.stdin)
run(first)
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + 300_000_000,) * 2)
print(json.dumps(list(map(run, others))))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's size from /proc")
def test_refusals_fit_under_a_memory_cap(trained, saved, toy_file, tmp_path):
    with (tmp_path / "large.tsv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    megabyte = gzip.compress(b"a\tbcdefgh\n" * 100_000)
    (tmp_path / "large.tsv.gz").write_bytes(megabyte * (MAX_FILE_BYTES // 10**6 + 1))
    (tmp_path / "long.tsv").write_text(f"label\ttext\na\tb\nb\t{'c' * (MAX_TEXT_BYTES + 1)}\n")
    rows = "".join(f"{number}\ttext\n" for number in range(MAX_LABELS + 1))
    (tmp_path / "labels.tsv").write_text(f"label\ttext\n{rows}")
    rows = len(trained("ngram").network.get_layer("bag").table.numpy())
    rewritten(saved("ngram"), tmp_path / "huge.keras", f'"size": {rows}', '"size": 100000000')
    rewritten(FORMAT_1, tmp_path / "old.keras", '"size": 501', '"size": 100000000')
    rewritten(saved("ngram"), tmp_path / "few.keras", json.dumps("体育") + ", ", "")
    refusals = {
        ("export", "huge.keras", "out"): "damaged: it claims 300,000,000 weights",
        ("export", "old.keras", "out"): "damaged: it claims 800,000,000 weights",
        ("export", "few.keras", "out"): "damaged: it scores 3 labels but names 2",
        ("train", "large.tsv", "m.keras"): "large.tsv holds more than 500 MB",
        ("train", "large.tsv.gz", "m.keras"): "large.tsv.gz holds more than 500 MB",
        ("train", "long.tsv", "m.keras"): "line 3: the text is over the limit",
        ("train", "labels.tsv", "m.keras"): "over the limit of 10,000",
        ("predict", str(saved("ngram")), "large.tsv"): "line 1: longer than 16,000,000 bytes",
    }
    result = subprocess.run(
        [sys.executable, "-c", CAPPED],
        input=json.dumps([["test", str(saved("ngram")), str(toy_file)], *refusals]),
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    for (status, err), message in zip(json.loads(result.stdout), refusals.values(), strict=True):
        assert status == 1
        assert message in err.splitlines()[-1]


@pytest.mark.parametrize(("room", "options"), [(500_000, []), (100, ["--logdir", "logs"])])
def test_a_full_disk_in_training_is_named_and_loses_nothing(
    cli, toy_file, tmp_path, monkeypatch, room, options
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.keras").write_bytes(b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        options = ["--architecture", "lookup", "--max-length", "1", *options]
        status, _, err = cli("train", toy_file, "model.keras", *options)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 1
    assert err.splitlines()[-1].startswith("Error: ")
    assert ("logs" if "logs" in options else "model.keras.checkpoints") in err.splitlines()[-1]
    assert (tmp_path / "model.keras").read_bytes() == b"old"
    assert not list(tmp_path.rglob(".writing-*"))
