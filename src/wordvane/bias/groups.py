"""A concept's defining groups, as they are found in some vectors."""

from wordvane.axes.groups import SkippedGroup as SkippedGroup
from wordvane.axes.groups import listed as listed
from wordvane.axes.groups import required_groups
from wordvane.axes.groups import whole_groups as whole_groups
from wordvane.bias.concepts import Concept
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import Lookup


def defining_groups(lookup: Lookup, concept: Concept) -> tuple[list[Matches], list[SkippedGroup]]:
    """The usable defining groups, of which there must be one, and the skipped."""
    return required_groups(lookup, concept.defining, f"defining groups of {concept.name}")
