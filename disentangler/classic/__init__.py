"""Elsner and Charniak's (2008) pair classifier with greedy voting, as CODI has it."""

from disentangler.classic.fitting import fit
from disentangler.classic.model import ClassicModel
from disentangler.classic.settings import GROUPS, ClassicSettings
from disentangler.kinds import Kind

KIND = Kind(
    ClassicSettings,
    ClassicModel,
    fit,
    tunable=frozenset({*GROUPS, "window", "recent", "reach", "threshold"}),
)
