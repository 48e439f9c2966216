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
    subgroup_changes,
    worst_first,
)
from accviz._analyses.comparison.class_in_subgroup import (
    ClassInSubgroupChange,
    class_regressions_in_subgroups,
)
from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.comparison.standings import Standings
from accviz._findings import as_findings, remarks_at, warnings_first
from accviz._findings.comparison import regressions
from accviz._findings.doubts import InputDoubt, input_doubts
from accviz._findings.finding import Finding
from accviz._findings.goal import goal_missed
from accviz._text.wording import Remark, in_words, quoted, sentences

# Up to this many models, a page lists every finding of each.
FEW_MODELS = 3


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
        return subgroup_changes(
            self.comparison, self.comparison.models[0].sweep.study.partitions.tested
        )

    @cached_property
    def classes_in_subgroups(self) -> list[ClassInSubgroupChange]:
        """The regressions of one class within one of those subgroups, for each challenger."""
        partitions = self.comparison.models[0].sweep.study.partitions.tested
        return class_regressions_in_subgroups(self.comparison, partitions, self.classes)

    def own_remarks(self, model: ComparedModel) -> dict[str, Remark]:
        """Return, by code, what a model's own report finds at the compared threshold."""
        if model not in self._own:
            remarks = remarks_at(model.sweep)
            # A report of labels has no goal, but the comparison may price it.
            if model.with_prices is not model.sweep and (loss := goal_missed(model.with_prices)):
                remarks["goal-missed"] = Remark("warning", loss.headline)
            self._own[model] = warnings_first(remarks)
        return self._own[model]

    def regressions(self, model: ComparedModel) -> dict[str, Remark]:
        """Return, by code, the warnings that a model is worse than the first somewhere."""
        remarks = {}
        if classes := _regressions_of(model, self.classes):
            remarks[regressions.CLASS_REGRESSED] = regressions.class_regressed(
                self.comparison, classes, self.classes
            )
        of_one_class = _regressions_of(model, self.classes_in_subgroups)
        if subgroups := [*_regressions_of(model, self.subgroups), *of_one_class]:
            remarks[regressions.SUBGROUP_REGRESSED] = regressions.subgroup_regressed(
                self.comparison, subgroups
            )
        return remarks

    def findings_of(self, model: ComparedModel) -> list[Finding]:
        """Return the findings that are about one model."""
        return as_findings(self.regressions(model) | self.own_remarks(model))

    def findings(self) -> list[Finding]:
        """Return every finding: warnings first, and the better models first.

        Models with the very same remark share one finding.
        """
        names: dict[tuple[str, Remark], list[ComparedModel]] = {}
        for model in self.standings.ranked:
            for item in self.own_remarks(model).items():
                names.setdefault(item, []).append(model)
        own = [(code, self._about(models, remark)) for (code, remark), models in names.items()]
        return [as_findings({code: remark})[0] for code, remark in self._with_regressions(own)]

    def shown_remarks(self) -> list[Remark]:
        """Return the findings as a page lists them, with nothing said twice.

        Of many models, each kind of finding is given once, for the best model that has it.
        """
        ranked, kinds = self.standings.ranked, dict[object, list[tuple[ComparedModel, Remark]]]()
        for model in ranked:
            stated = set[str]()
            for code, remark in self.own_remarks(model).items():
                if not (remark.fact and remark.fact in stated):
                    kind = (code, remark.severity) if len(ranked) > FEW_MODELS else remark
                    kinds.setdefault(kind, []).append((model, remark))
                stated.add(remark.fact)
        own = [("", self._for_all(found)) for found in kinds.values()]
        return [remark for _, remark in self._with_regressions(own)]

    def _for_all(self, found: Sequence[tuple[ComparedModel, Remark]]) -> Remark:
        """Return the first of several models' remarks of one kind, and name the other models."""
        remark = found[0][1]
        others = [quoted(model.name) for model, own in found if own != remark]
        also = (
            f"There is a similar {remark.severity} for {in_words(others, len(others))}."
            if others
            else ""
        )
        # The page would make a link of advice, to a slider that here sets no threshold.
        remark = remark._replace(detail=sentences(remark.detail, remark.advice, also), advice="")
        return self._about([model for model, own in found if own == found[0][1]], remark)

    def _about(self, models: Sequence[ComparedModel], remark: Remark) -> Remark:
        names = [quoted(model.name) for model in models]
        is_of_all = len(names) == len(self.standings.ranked)
        subject = "Every model" if is_of_all else in_words(names, len(names))
        return remark._replace(headline=f"{subject}: {remark.headline}")

    def _with_regressions(self, own: Sequence[tuple[str, Remark]]) -> list[tuple[str, Remark]]:
        losses = [item for m in self.standings.ranked for item in self.regressions(m).items()]
        return sorted([*losses, *own], key=lambda item: item[1].severity != "warning")


def _regressions_of(model: ComparedModel, changes: Sequence[ChangeT]) -> list[ChangeT]:
    """Return those of some changes that are regressions of one model, the worst first."""
    return worst_first([c for c in changes if c.model is model and c.is_regression])
