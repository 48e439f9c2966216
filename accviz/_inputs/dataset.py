"""Pickles of format 1 import these names from here."""

from accviz._data.classes import Classes as Classes
from accviz._data.dataset import *  # noqa: F403
from accviz._data.origin import Origin as Origin
