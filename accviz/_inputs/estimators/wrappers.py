"""Look inside scikit-learn's pipelines, searches and other wrappers."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from accviz._arrays import Label
from accviz._inputs.labels.codes import as_label


def innermost(estimator: Any, *attributes: str) -> Any:
    """Return the model inside any pipelines, and wrappers that keep it in one of `attributes`."""
    return list(_layers(estimator, attributes))[-1]


def model_name(estimator: Any) -> str:
    """Return the class name of the model inside any pipeline or search."""
    return type(innermost(estimator, "best_estimator_")).__name__


def parameters_of(estimator: Any) -> dict[str, Any]:
    """Return a model's parameters and those of the models in it, if it lists them."""
    with suppress(AttributeError, TypeError, RuntimeError):
        return dict(estimator.get_params())
    return {}


def model_pos_label(estimator: Any) -> Label | None:
    """Return the class that a model's own threshold is for, where the model names one."""
    from sklearn.frozen import FrozenEstimator
    from sklearn.metrics import get_scorer
    from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV

    for model in _layers(estimator, ("best_estimator_",)):
        label = None
        if isinstance(model, FixedThresholdClassifier):
            label = model.pos_label
        elif isinstance(model, TunedThresholdClassifierCV):
            # scikit-learn has no public way to ask. A plain function as the scorer names no class.
            with suppress(AttributeError, ValueError):
                label = get_scorer(model.scoring)._get_pos_label()
        elif isinstance(model, FrozenEstimator) or hasattr(model, "refit"):  # or an unfitted search
            is_fitted_search = hasattr(model, "best_estimator_") and hasattr(model, "refit")
            inner = None if is_fitted_search else getattr(model, "estimator", None)
            label = None if inner is None else model_pos_label(inner)
        if label is not None:
            return as_label(label, "the estimator's pos_label")
    return None


def _layers(estimator: Any, attributes: tuple[str, ...]) -> Iterator[Any]:
    """Yield a model, and then each one inside it on the way to its predictions."""
    yield estimator
    inners = (getattr(estimator, attribute, None) for attribute in attributes)
    inner = next((model for model in inners if model is not None), None)
    if inner is None and isinstance(steps := getattr(estimator, "steps", None), list) and steps:
        inner = steps[-1][1]
    if inner is not None:
        yield from _layers(inner, attributes)
