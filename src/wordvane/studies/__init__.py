"""Many models at once: uncertainty, alignment, comparison and trends."""

from wordvane.studies.alignment import align
from wordvane.studies.bootstrapping import Bootstrap, bootstrap
from wordvane.studies.comparison import compare
from wordvane.studies.comparison_result import Comparison
from wordvane.studies.stored_study import open_study
from wordvane.studies.track_result import Track
from wordvane.studies.tracking import track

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
