"""Many models at once: uncertainty, alignment, comparison and trends."""

from wordvane.studies.alignment import align
from wordvane.studies.changes import Comparison
from wordvane.studies.comparison import compare
from wordvane.studies.reopening import open_study
from wordvane.studies.resampling import Bootstrap, bootstrap
from wordvane.studies.tracking import track
from wordvane.studies.trends import Track

__all__ = [
    "Bootstrap",
    "Comparison",
    "Track",
    "align",
    "bootstrap",
    "compare",
    "open_study",
    "track",
]
