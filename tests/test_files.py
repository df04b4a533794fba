import random
import resource
import subprocess
import sys
import time

import pytest

import glyphtf
from glyphtf.files import replacing


def test_a_full_disk_leaves_the_old_model(trained, tmp_path):
    path = tmp_path / "model.keras"
    path.write_bytes(b"old")
    model, limits = trained("lookup"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))
    try:
        with pytest.raises(OSError):
            model.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_kill_while_saving_leaves_a_whole_model(saved, tmp_path):
    path = tmp_path / "model.keras"
    script = (
        "import sys, glyphtf\n"
        "model = glyphtf.load_model(sys.argv[1])\n"
        "while True:\n"
        "    model.save(sys.argv[2])\n"
        "    print(flush=True)"
    )
    moments = random.Random(0)
    command = [sys.executable, "-c", script, saved("lookup"), path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as saver:
        saver.stdout.readline()
        # What the disk holds at any moment is what a kill at that moment would leave.
        for _ in range(3):
            time.sleep(moments.uniform(0, 0.2))
            (tmp_path / "seen.keras").write_bytes(path.read_bytes())
            assert len(glyphtf.load_model(tmp_path / "seen.keras").labels) == 3
        saver.kill()
    assert len(glyphtf.load_model(path).labels) == 3


def test_replacing_keeps_a_link_and_the_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o600)
    link.symlink_to(target)
    with replacing(link) as temporary:
        temporary.write_text("new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)
