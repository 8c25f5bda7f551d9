"""The recorded calls to the textbook layer, with their results."""

import json

import numpy as np
import pytest

import wordvane as wv


def decoded(value):
    if isinstance(value, dict) and "array" in value:
        return np.array(value["array"])
    if isinstance(value, dict) and "rng" in value:
        return np.random.default_rng(value["rng"])
    return value


def assert_same(actual, expected, call):
    expected = decoded(expected)
    if isinstance(expected, np.ndarray):
        assert isinstance(actual, np.ndarray), call
        assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), call
        np.testing.assert_allclose(actual, expected, rtol=1e-9, atol=1e-9, err_msg=call)
    elif isinstance(expected, dict):
        actual = {str(key): item for key, item in actual.items()}
        assert actual.keys() == expected.keys(), call
        for key, item in expected.items():
            assert_same(actual[key], item, call)
    elif isinstance(expected, list):
        assert isinstance(actual, list | tuple), call
        for mine, theirs in zip(actual, expected, strict=True):
            assert_same(mine, theirs, call)
    else:
        assert type(actual) is type(expected), call
        close = pytest.approx(expected, 1e-9, 1e-9) if isinstance(expected, float) else expected
        assert actual == close, call


def test_every_recorded_call(shared):
    cases = json.loads((shared / "cases/reference.json").read_text("utf-8"))
    assert len(cases) >= 65
    for case in cases:
        module, name = case["call"].split(".")
        function = getattr(getattr(wv.reference, module), name)
        arguments = {key: decoded(value) for key, value in case["arguments"].items()}
        if case.get("raises"):
            with pytest.raises(ValueError, match=r"\w"):
                function(**arguments)
        else:
            assert_same(function(**arguments), case["result"], case["call"])
        for key, value in arguments.items():
            if isinstance(value, np.ndarray):
                np.testing.assert_array_equal(value, decoded(case["arguments"][key]))
