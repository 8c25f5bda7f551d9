"""Plots for papers, the explorer and the audit report.

Each plot draws on `ax`, or else on a new figure of a fitting size, and returns the axes. Unknown
words are listed in a warning and the rest are plotted. The two pages show themselves in Jupyter.
"""

from wordvane.viz.drawing.saving import save
from wordvane.viz.pages.explorer import explorer
from wordvane.viz.pages.page import Page
from wordvane.viz.pages.report import report
from wordvane.viz.plots.axes import positions, validation
from wordvane.viz.plots.bias import forest, leanings, permutations, probes, weat_scores
from wordvane.viz.plots.facets import facets
from wordvane.viz.plots.regression import coefficients, means, nearest_words, specification_curve
from wordvane.viz.plots.scores import scores
from wordvane.viz.plots.studies import changes, loss, trend
from wordvane.viz.plots.words import arrows, heatmap, scatter, word_axes

__all__ = [
    "Page",
    "arrows",
    "changes",
    "coefficients",
    "explorer",
    "facets",
    "forest",
    "heatmap",
    "leanings",
    "loss",
    "means",
    "nearest_words",
    "permutations",
    "positions",
    "probes",
    "report",
    "save",
    "scatter",
    "scores",
    "specification_curve",
    "trend",
    "validation",
    "weat_scores",
    "word_axes",
]
