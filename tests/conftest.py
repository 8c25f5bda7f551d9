import os
import signal
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

import wordvane as wv
from wordvane.cli.commands.demo import speeches_folder
from wordvane.cli.program import run

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime reports home unless told not to

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A background job starts with Ctrl-C ignored, and the tests that press it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder that holds `data/` and `cases/`."""
    folder = os.environ.get("WORDVANE_TEST_DATA")
    if not folder:
        pytest.skip("needs real data: set WORDVANE_TEST_DATA")
    return Path(folder)


@pytest.fixture(scope="session")
def gnews13k(shared):
    return wv.load(shared / "data/gnews-13k.bin.xz")


@pytest.fixture(scope="session")
def gnews26k(shared):
    return wv.load(shared / "data/gnews-26k.bin.xz")


@pytest.fixture(scope="session")
def speeches_table(tmp_path_factory):
    """The manual's `speeches.csv`, with a row for each State of the Union address."""
    import pandas as pd

    folder, path = speeches_folder(), tmp_path_factory.mktemp("table") / "speeches.csv"
    table = pd.read_csv(folder.parent / "metadata.csv")
    table["text"] = [(folder / f"{name}.txt").read_text("utf-8") for name in table.fileid]
    table = table.assign(president=table.president_full)
    table[["year", "party", "president", "text"]].to_csv(path, index=False)
    return path


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run a command in this process."""

    def invoke(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            run([str(argument) for argument in arguments])
        return Outcome(ended.value.code, *capsys.readouterr())

    return invoke
