"""Measure bias in word vectors, remove it, and check whether that worked."""

from wordvane.bias.association.measures import ect, mac, ripa, rnd, rnsb
from wordvane.bias.association.results import Battery, WeatResult
from wordvane.bias.association.weat import battery, weat, wefat
from wordvane.bias.association.word_sets import WeatTest
from wordvane.bias.auditing.api import audit
from wordvane.bias.auditing.results import Audit
from wordvane.bias.concepts import GENDER, Concept
from wordvane.bias.debiasing.api import debias
from wordvane.bias.directions import Direction, direction

__all__ = [
    "GENDER",
    "Audit",
    "Battery",
    "Concept",
    "Direction",
    "WeatResult",
    "WeatTest",
    "audit",
    "battery",
    "debias",
    "direction",
    "ect",
    "mac",
    "ripa",
    "rnd",
    "rnsb",
    "weat",
    "wefat",
]
