"""The colours, markers and sizes of all plots."""

from typing import Any

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness,
# without their yellow, which is faint on white. With the markers they make 56 pairs.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
BLUE, ORANGE = COLORS[:2]
INK, MUTED, PALE, FAINT = "#1c2430", "#6b7480", "#b9c6d4", "#d9dde3"

# The dot fits inside the hollow square, so both are visible where they coincide, even in grey.
BEFORE: dict[str, Any] = {"color": BLUE, "marker": "o", "ms": 4, "zorder": 3}
AFTER: dict[str, Any] = {"color": ORANGE, "marker": "s", "ms": 5, "mfc": "white"}
RULE: dict[str, Any] = {"color": MUTED, "linewidth": 0.6, "zorder": 1}
KEY: dict[str, Any] = {"frameon": False, "fontsize": 8, "labelcolor": INK}

WIDTH = 6.5  # inches: the text of a one-column paper
SMALL, NORMAL = 8, 9
