"""The first training after installing, with an empty compile cache, against the second."""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

from peers import timed

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a small text")
    command = [sys.executable, "-m", "wordvane", "train", parser.parse_args().corpus, "-q", "-o"]
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, NUMBA_CACHE_DIR=folder),
    ):
        first, later = (timed([*command, f"{folder}/{run}.safetensors"])[0] for run in range(2))
    print(f"The first run takes {first:.1f} s, and the next {later:.1f} s.")
