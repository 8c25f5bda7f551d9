import io
import itertools
import warnings

import numpy as np
import pytest
from matplotlib import pyplot

import wordvane as wv
from wordvane import viz
from wordvane.vectors.core import with_fields


def points(ax):
    return np.concatenate([line.get_xydata() for line in ax.lines if line.get_marker() != "None"])


def texts(ax):
    return [text.get_text() for text in ax.texts]


def test_scatter_is_the_librarys_projection(planted):
    groups = {"people": ["he", "she", "king"], "_places": ["river", "rivers"]}
    ax = viz.scatter(planted, groups)
    projection = wv.project(planted, groups["people"] + groups["_places"])
    np.testing.assert_allclose(points(ax), projection.coords, atol=1e-9)
    assert f"{projection.explained[0]:.1%}" in ax.get_xlabel()
    assert f"{projection.explained[1]:.1%}" in ax.get_ylabel()
    assert [text.get_text() for text in ax.get_legend().texts] == list(groups)
    assert len({(line.get_color(), line.get_marker()) for line in ax.lines}) == 2


def test_tsne_is_seeded_and_keeps_twins_together(planted):
    first, second = (points(viz.scatter(planted, planted.words[6:26], method="tsne")) for _ in "12")
    np.testing.assert_array_equal(first, second)
    assert np.argsort(np.linalg.norm(first - first[2], axis=1))[1] == 3


@pytest.mark.parametrize("size", [(6.5, 4.8), (4.5, 4)])
def test_labels_overlap_nothing_even_after_a_change_of_size(planted, size):
    ax = viz.scatter(planted, planted.words[:60])
    ax.figure.set_size_inches(size)
    ax.figure.canvas.draw()
    boxes = [text.get_window_extent() for text in ax.texts if text.get_visible()]
    assert len(boxes) == 60
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert not any(box.count_contains(ax.transData.transform(points(ax))) for box in boxes)
    assert all(ax.bbox.count_contains(box.corners()) == 4 for box in boxes)


def test_labels_without_room_are_named_once(planted):
    ax = viz.scatter(planted, planted.words[:60], ax=pyplot.subplots(figsize=(1.5, 1.5))[1])
    with pytest.warns(wv.WordvaneWarning, match="no room to label") as caught:
        ax.figure.canvas.draw()
    ax.figure.canvas.draw()
    assert len(caught) == 1


def test_only_some_of_a_cloud_are_labelled(planted):
    assert texts(viz.scatter(planted, planted.words, labels=["King"])) == ["King"]


def test_word_axes_are_cosines_with_a_difference():
    vectors = wv.Vectors(
        ["he", "she", "rich", "poor", "lord"], [[2, 0], [-1, 0], [0, 1], [0, -5], [3, 4]]
    )
    ax = viz.word_axes(vectors, ["lord", "she"], x=("he", "she"), y=(["rich"], ["poor"]))
    np.testing.assert_allclose(points(ax), [[0.6, 0.8], [-1, 0]], atol=1e-6)
    assert ax.get_xlabel().split() == ["←", "she", "(cosine)", "he", "→"]
    ax = viz.word_axes(vectors, ["she", "he", "lord"], x=("he", "she"))
    assert [text.get_text() for text in ax.get_yticklabels()] == ["he", "lord", "she"]
    np.testing.assert_allclose(points(ax), [[-1, 2], [1, 0], [0.6, 1]], atol=1e-6)


@pytest.mark.parametrize("method", ["offset", "pca"])
def test_parallel_offsets_give_parallel_arrows(planted, method):
    with pytest.warns(wv.WordvaneWarning, match="with their pairs.*'nope'"):
        ax = viz.arrows(planted, [("he", "she"), ("king", "queen"), ("man", "nope")], method=method)
    starts, ends = (line.get_xydata() for line in ax.lines)
    np.testing.assert_allclose(*(ends - starts), atol=1e-5)
    assert texts(ax)[-1] == "Mean cosine between the arrows in all 16 dimensions: 1.00"
    if method == "offset":
        np.testing.assert_allclose((ends - starts)[0], [8, 0], atol=1e-5)


def test_heatmap_shows_the_librarys_cosines(planted):
    down, across = ["king", "river"], ["queen", "rivers", "he"]
    shown = viz.heatmap(planted, down, columns=across).collections[0].get_array()
    expected = [[planted.similarity(a, b) for b in across] for a in down]
    np.testing.assert_allclose(shown, expected, atol=1e-6)


def test_loss_has_a_line_for_each_run(planted):
    run = with_fields(planted, metadata={"loss": [3.0, 2.5]})
    ax = viz.loss({"one": run, "two": run})
    assert points(ax).tolist() == [[1, 3], [2, 2.5]] * 2
    with pytest.raises(wv.WordvaneError, match="no record of training"):
        viz.loss(planted)


def test_unknown_words_are_listed_and_the_rest_plotted(planted):
    with pytest.warns(wv.WordvaneWarning, match="'nope', 'nada'"):
        ax = viz.scatter(planted, ["he", "nope", "she", "He", "nada"])
    assert texts(ax) == ["he", "she"]
    with pytest.raises(wv.WordvaneError, match="None of the words"):
        viz.scatter(planted, ["nope", "nada"])


@pytest.mark.parametrize(
    ("matrix", "remark"),
    [
        ([[1, 2]], "There is one word"),
        ([[1, 2]] * 3, "the same vector"),
        ([[1], [2], [4]], "Component 2 (0.0% of the variance)"),
    ],
)
def test_degenerate_vectors_are_drawn_and_explained(matrix, remark):
    vectors = wv.Vectors(list("abc")[: len(matrix)], matrix)
    for ax in (viz.scatter(vectors), viz.arrows(vectors, [(vectors.words[0], vectors.words[-1])])):
        ax.figure.canvas.draw()
        assert np.isfinite(points(ax)).all()
    ax = viz.scatter(vectors)
    assert remark in " ".join([*texts(ax), ax.get_ylabel()])
    assert np.isfinite(viz.heatmap(vectors, vectors.words).collections[0].get_array()).all()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda v: viz.scatter(v, ["he", "she"], method="tsne"), "at least five words"),
        (lambda v: viz.scatter(v, []), "empty"),
        (lambda v: viz.scatter(v, ax=pyplot.figure()), "one matplotlib Axes"),
        (lambda v: viz.scatter(v.matrix), "Expected Vectors"),
        (lambda v: viz.word_axes(v, ["king"], x=("he", "he")), "define no axis"),
        (lambda v: viz.word_axes(v, ["king"], x="he-she"), "two ends"),
        (lambda v: viz.word_axes(v, ["king"], x=("he", "hse")), "Close spellings"),
        (lambda v: viz.arrows(v, ["he", "she"]), "pairs of words"),
        (lambda v: viz.heatmap(v, v.words), "at most 200"),
    ],
)
def test_impossible_plots_are_refused(planted, draw, message):
    with pytest.raises(wv.WordvaneError, match=message):
        draw(planted)


def test_letters_that_no_font_has_give_one_warning():
    # Code points that Unicode has not assigned, so that no machine has a font for them.
    vectors = wv.Vectors(["\u0378a", "b\u0379", "plain"], np.eye(3))
    with warnings.catch_warnings(record=True, action="always") as caught:
        ax = viz.scatter(vectors)
        for kind in ("png", "pdf"):
            ax.figure.savefig(io.BytesIO(), format=kind)
    assert [warning.category for warning in caught] == [wv.WordvaneWarning]
    assert "No installed font" in str(caught[0].message)


def test_a_plot_leaves_the_users_settings_and_other_axes_alone(planted):
    settings = dict(pyplot.rcParams)
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(9, 4))
    left.set_title("$x^2$")
    assert viz.scatter(planted, ["he", "she", "king"], ax=left) is left
    assert left.title.get_parse_math()
    assert right.spines["top"].get_visible()
    assert figure.get_size_inches().tolist() == [9, 4]
    assert dict(pyplot.rcParams) == settings


def test_a_zero_vector_is_left_out_as_missing():
    vectors = wv.Vectors(["a", "b", "zero"], [[1, 0], [0, 1], [0, 0]])
    with pytest.warns(wv.WordvaneWarning, match="Left out.*'zero'"):
        assert len(points(viz.scatter(vectors, ["a", "b", "zero"]))) == 2
