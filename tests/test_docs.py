"""The manual's examples, run as they are written."""

import argparse
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from fontTools import subset
from fontTools.ttLib import TTFont

from glyphtf.glyphs import DEFAULT_FONT

ROOT = Path(__file__).parent.parent
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")])


def blocks(page, language):
    """The fenced examples, but for those marked as needing a server."""
    pattern = rf"(?<!<!-- needs a server -->\n)^```{language}\n(.*?)^```"
    return re.findall(pattern, page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def having(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@having("python")
def test_python_examples(page, tmp_path, monkeypatch):
    (tmp_path / "exported").symlink_to(ROOT / "exported")
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {})


@having("console")
def test_console_examples(page, tmp_path):
    commands = re.findall(r"^\$ (.*)", "".join(blocks(page, "console")), re.MULTILINE)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        ["bash", "-exc", "\n".join(commands)],
        cwd=tmp_path,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr


@pytest.fixture
def users_files(toy, saved, tmp_path, monkeypatch):
    """A folder with the files that the `sh` examples speak of."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shards").mkdir()
    table = pd.DataFrame({"label": toy.labels, "text": toy.texts})
    table.to_excel("news.xlsx", index=False)
    table.rename(columns={"text": "回答"}).to_excel("answers.xlsx", index=False)
    for name in "news.csv", "test.csv":
        table.to_csv(name, index=False)
    pairs = table.merge(table, on="label")
    pairs.assign(text=pairs.pop("text_x") + pairs.pop("text_y")).to_csv("valid.csv", index=False)
    table.replace("体育", "スポーツ").to_csv("more.csv", index=False)
    for label, rows in table.groupby("label"):
        rows.to_csv(f"shards/{label}.tsv.gz", sep="\t", index=False)
    Path("slang.csv").write_text("v信,微信\n", encoding="utf-8")
    shutil.copy(saved("hybrid"), "news.keras")
    with TTFont(DEFAULT_FONT, fontNumber=0, lazy=True) as font:
        subsetter = subset.Subsetter(subset.Options(layout_features=[]))
        subsetter.populate(text="綱鋼網")
        subsetter.subset(font)
        font.save("mincho.ttf")


def shell_commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def having_command(program):
    pages = [page for page in PAGES if program in [words[0] for words in shell_commands(page)]]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@having_command("glyphtf")
def test_glyphtf_examples(page, users_files, cli):
    for program, *arguments in shell_commands(page):
        if program == "glyphtf":
            status, _, err = cli(*arguments)
            assert status == 0, err


@having_command("python")
def test_experiments_accept_their_examples(page, monkeypatch):
    """They take minutes or hours on real data, so each stops once its options are parsed."""
    parse = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser, arguments=None):
        parse(parser, arguments)
        sys.exit("parsed")

    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
    for program, *arguments in shell_commands(page):
        if program == "python":
            monkeypatch.setattr(sys, "argv", arguments)
            with pytest.raises(SystemExit, match="parsed"):
                runpy.run_path(ROOT / arguments[0], run_name="__main__")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_escapes_these_tests(page):
    languages = re.findall(r"^```(.*)", page.read_text("utf-8"), re.MULTILINE)[::2]
    assert set(languages) <= {"python", "console", "sh", "text", "js"}
    needs_a_server_or_the_network = {"curl", "docker", "pip", "python3", "tensorboard", "env"}
    programs = {words[0] for words in shell_commands(page)}
    assert programs <= {"glyphtf", "python", *needs_a_server_or_the_network}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []
