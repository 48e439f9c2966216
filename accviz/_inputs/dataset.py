"""Report pickles of format 1 import these names from here."""

from accviz._formats.migrations import stand_in

Classes = stand_in("classes")
Dataset = stand_in("dataset")
Origin = stand_in("origin")
Rows = stand_in("rows")
ScoreDigest = stand_in("score digest")
ScoreMatrix = stand_in("score matrix")
Scores = stand_in("scores")
