import logging

import pytest

import wordvane as wv
from wordvane.errors import warn

BASKETS, MODEL = [["tea", "milk"]] * 9, wv.SkipGram(dim=4, epochs=2)


def test_progress_and_warnings_go_to_a_logger_that_is_set_up(caplog, capsys):
    with caplog.at_level(logging.INFO, "wordvane"):
        wv.train(BASKETS, MODEL)
        warn("100% odd")
    *_, progress, warning = caplog.records
    assert progress.getMessage().startswith("Training: 100%  epoch 2/2")
    assert (progress.stage, progress.done) == ("Training", progress.total)
    assert (warning.levelname, warning.getMessage()) == ("WARNING", "100% odd")
    assert capsys.readouterr().err == ""


def test_nothing_is_logged_unasked(caplog):
    wv.train(BASKETS, MODEL)
    with pytest.warns(wv.WordvaneWarning):
        warn("odd")
    with caplog.at_level(logging.INFO, "wordvane"):
        wv.train(BASKETS, MODEL, progress=False)
    assert not caplog.records
