"""Fit a new copy of a model on one fold, so that it knows nothing of the other rows."""

from copy import deepcopy
from typing import Any

from accviz._arrays import Array, Integers
from accviz._errors import InputError
from accviz._inputs.estimators.responses import explaining_failure, is_fitted
from accviz._inputs.estimators.wrappers import model_name, parameters_of


def fit_a_copy(estimator: Any, X: Any, y: Array, groups: Integers | None) -> Any:
    """Return a fitted copy of the estimator. It gets `groups` if a splitter inside needs them."""
    from sklearn import config_context

    def cure(error: Exception) -> str:
        if "groups" not in str(error):
            return "Check X, y and cv."
        if groups is None:
            return "Pass each row's group as groups=."
        return (
            "from_cv has groups, but the model does not hand them on to the splitter inside it. "
            "Give that one a number of folds as its cv."
        )

    with explaining_failure(estimator, "be fitted on a fold", cure):
        model = _fresh_copy(estimator)
        if groups is not None and _routes_groups(model):
            with config_context(enable_metadata_routing=True):
                model.fit(X, y, groups=groups)
        elif groups is not None and _splits_by_groups(model):
            model.fit(X, y, groups=groups)
        else:
            model.fit(X, y)
    return model


def is_frozen(estimator: Any) -> bool:
    """Return whether the model, or a predictor inside it, is frozen and so cannot be refitted."""
    from sklearn.frozen import FrozenEstimator

    models = (estimator, *parameters_of(estimator).values())
    return any(isinstance(model, FrozenEstimator) and hasattr(model, "predict") for model in models)


def refuse_trained_network(estimator: Any) -> None:
    """Refuse a fitted model that holds a network as a parameter, whose weights a copy keeps."""

    def is_network(value: Any) -> bool:  # of PyTorch or Keras
        has_weights = hasattr(value, "state_dict") or hasattr(value, "get_weights")
        return has_weights and callable(value) and not isinstance(value, type)

    for model in (estimator, *parameters_of(estimator).values()):
        parameters = {} if isinstance(model, type) else parameters_of(model)
        # A nested parameter is seen with its own model, and a criterion is only a loss function.
        direct = (key for key in parameters if "__" not in key and not key.startswith("criterion"))
        name = next((key for key in direct if is_network(parameters[key])), None)
        if name is not None and is_fitted(model):
            raise InputError(
                "estimator",
                f"({model_name(estimator)}) is already trained, and every fold would start from "
                f"the weights in its {name}, which may have seen the test rows.",
                f"Build it again with a new {name}, or use Report.from_estimator on new rows.",
            )


def _fresh_copy(estimator: Any) -> Any:
    from sklearn.base import clone

    try:
        return clone(estimator, safe=False)
    except RuntimeError:  # its constructor copies a parameter, as CatBoost does cat_features
        return deepcopy(estimator)


def _splits_by_groups(model: Any) -> bool:
    """Return whether the model's own `cv` needs `groups`, as in another library's search."""
    from sklearn.utils.metadata_routing import get_routing_for_object

    return bool(get_routing_for_object(getattr(model, "cv", None)).consumes("split", ["groups"]))


def _routes_groups(model: Any) -> bool:
    """Return whether scikit-learn's metadata routing would take `groups` to a splitter inside."""
    from sklearn import config_context
    from sklearn.utils.metadata_routing import get_routing_for_object

    with config_context(enable_metadata_routing=True):
        try:
            return bool(get_routing_for_object(model).consumes("fit", ["groups"]))
        except NotImplementedError:  # as from AdaBoost, which routes nothing
            return False
