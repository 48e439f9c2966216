"""What a comparison finds: each model's own findings, and where a later model is worse.

`regressions` words the losses, `verdict` the remark that opens the page, and `figures` the numbers.
"""

from collections.abc import Sequence
from functools import cached_property

from accviz._analyses.comparison import PairedComparison
from accviz._analyses.comparison.changes import (
    ChangeT,
    ClassChange,
    SubgroupChange,
    class_changes,
    pooled_partitions,
    subgroup_changes,
    worst_first,
)
from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.comparison.standings import Standings
from accviz._findings import as_findings, remarks_at, warnings_first
from accviz._findings.comparison import regressions
from accviz._findings.doubts import InputDoubt, input_doubts
from accviz._findings.finding import Finding
from accviz._text.wording import Remark, in_words, quoted


class ComparisonAssessor:
    """A comparison and all that is found about it. Each part is worked out when first needed."""

    def __init__(self, comparison: PairedComparison) -> None:
        self.comparison, self.standings = comparison, Standings(comparison)
        self._own: dict[ComparedModel, dict[str, Remark]] = {}

    @cached_property
    def doubts(self) -> dict[ComparedModel, list[InputDoubt]]:
        """The warnings that put a model's input in doubt, for each model that has any."""
        models = self.comparison.models
        return {m: doubts for m in models if (doubts := input_doubts(m.sweep.study, m.name))}

    @property
    def winner(self) -> ComparedModel | None:
        """The model that clearly beats all others, unless any model's input is in doubt."""
        return None if self.doubts else self.standings.leader

    @cached_property
    def classes(self) -> list[ClassChange]:
        """The change in each class, for each later model."""
        return class_changes(self.comparison)

    @cached_property
    def subgroups(self) -> list[SubgroupChange]:
        """The change in each subgroup that is large enough to name, for each later model."""
        return subgroup_changes(self.comparison, pooled_partitions(self.comparison))

    def own_remarks(self, model: ComparedModel) -> dict[str, Remark]:
        """Return, by code, what a model's own report finds at the compared threshold."""
        if model not in self._own:
            self._own[model] = warnings_first(remarks_at(model.sweep))
        return self._own[model]

    def regressions(self, model: ComparedModel) -> dict[str, Remark]:
        """Return, by code, the warnings that a model is worse than the first somewhere."""
        remarks = {}
        if classes := regressions_of(model, self.classes):
            remarks[regressions.CLASS_REGRESSED] = regressions.class_regressed(
                self.comparison, classes, self.classes
            )
        if subgroups := regressions_of(model, self.subgroups):
            remarks[regressions.SUBGROUP_REGRESSED] = regressions.subgroup_regressed(
                self.comparison, subgroups
            )
        return remarks

    def findings_of(self, model: ComparedModel) -> list[Finding]:
        """Return the findings that are about one model."""
        return as_findings(self.regressions(model) | self.own_remarks(model))

    def remarks(self, without_repeats: bool = False) -> list[tuple[str, Remark]]:
        """Return every remark with its code: warnings first, and the better models first.

        Models with the very same remark share it. `without_repeats` keeps only the first of a
        model's remarks that state one fact.
        """
        ranked, names = self.standings.ranked, dict[tuple[str, Remark], list[str]]()
        remarks = [item for model in ranked for item in self.regressions(model).items()]
        for model in ranked:
            stated = set[str]()
            for code, remark in self.own_remarks(model).items():
                if not (without_repeats and remark.fact and remark.fact in stated):
                    names.setdefault((code, remark), []).append(quoted(model.name))
                stated.add(remark.fact)
        for (code, remark), models in names.items():
            subject = "Every model" if len(models) == len(ranked) else in_words(models, len(models))
            remarks.append((code, remark._replace(headline=f"{subject}: {remark.headline}")))
        return sorted(remarks, key=lambda item: item[1].severity != "warning")

    def findings(self) -> list[Finding]:
        """Return `remarks` in their public form."""
        return [as_findings({code: remark})[0] for code, remark in self.remarks()]


def regressions_of(model: ComparedModel, changes: Sequence[ChangeT]) -> list[ChangeT]:
    """Return those of some changes that are regressions of one model, the worst first."""
    return worst_first([c for c in changes if c.model is model and c.is_regression])
