"""The demo, and then every example in the manual, on the demo's own text and vectors."""

import re
import shlex
import shutil
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path

import matplotlib
import pytest
from matplotlib import pyplot

import wordvane as wv
from wordvane.cli.program import run

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?:^<!-- not run(.*)-->\n)?^```(python|sh)\n((?s:.*?))^```", re.M)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with chdir(folder), redirect_stdout(StringIO()) as printed, pytest.raises(SystemExit) as ended:
        run(["demo", "--quiet"])
    assert ended.value.code == 0
    return folder / "wordvane-demo", printed.getvalue()


def test_the_demo_learns_and_says_where_its_pages_are(demo):
    folder, printed = demo
    vectors = wv.load(folder / "speeches.safetensors")
    assert "tax" in [found.word for found in vectors.neighbors("taxes")]
    assert vectors.similarity("army", "navy") > vectors.similarity("army", "taxes") + 0.2
    for page in ("explorer.html", "audit.html"):
        assert str((folder / page).resolve()) in printed
        assert (folder / page).stat().st_size > 10_000


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples_run(page, demo, cli, tmp_path, monkeypatch):
    if page.name == "from-gensim.md":
        pytest.importorskip("gensim")
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    shutil.copytree(demo[0], ".", dirs_exist_ok=True)
    names = {"__name__": "example"}
    for why_not_run, language, code in BLOCK.findall(page.read_text("utf-8")):
        if why_not_run:
            assert len(why_not_run.split()) > 2, "say why the block is not run"
            continue
        if language == "python":  # A warning is an error here, as in every test.
            exec(compile(code, page.name, "exec"), names)
            pyplot.close("all")
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if line.startswith("wordvane "):
                words = shlex.split(line, comments=True)
                ran = cli(*words[1 : words.index(">") if ">" in words else None])
                assert ran.code == 0, f"{line}\n{ran.err}"
                assert "Warning:" not in ran.err, f"{line}\n{ran.err}"
                if ">" in words:
                    Path(words[-1]).write_text(ran.out, "utf-8")


def test_the_manual_is_short():
    apart = {"api.md", "commands.md", "evidence.md"}  # Two are generated.
    words = [w for p in PAGES if p.name not in apart for w in p.read_text("utf-8").split()]
    assert len([word for word in words if word != "|"]) <= 16_000


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
