"""Pickles of format 1 import this name from here."""

from accviz._data.tally import Tally as Tally
