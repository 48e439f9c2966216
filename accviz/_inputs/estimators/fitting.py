"""Fit a new copy of a model on one fold, so that it knows nothing of the other rows."""

from copy import deepcopy
from typing import Any

from accviz._arrays import Array, Integers
from accviz._errors import InputError
from accviz._inputs.estimators.responses import explaining_failure, is_fitted
from accviz._inputs.estimators.wrappers import model_name, parameters_of


def fit_a_copy(estimator: Any, X: Any, y: Array, groups: Integers | None) -> Any:
    """Return a fitted copy. Any splitter inside it that goes by groups is given them."""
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
    """Tell whether the model, or any that predicts inside it, keeps its training when fitted."""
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
        own = (name for name, value in parameters.items() if "__" not in name and is_network(value))
        name = next((name for name in own if not name.startswith("criterion")), None)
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
    except RuntimeError:  # it changes a setting that it is given, as CatBoost does cat_features
        return deepcopy(estimator)


def _splits_by_groups(model: Any) -> bool:
    """Tell a search from another library, which takes `groups` as scikit-learn's do."""
    from sklearn.utils.metadata_routing import get_routing_for_object

    return bool(get_routing_for_object(getattr(model, "cv", None)).consumes("split", ["groups"]))


def _routes_groups(model: Any) -> bool:
    """Tell whether scikit-learn's metadata routing would take `groups` to a splitter inside."""
    from sklearn import config_context
    from sklearn.utils.metadata_routing import get_routing_for_object

    with config_context(enable_metadata_routing=True):
        try:
            return bool(get_routing_for_object(model).consumes("fit", ["groups"]))
        except NotImplementedError:  # as from AdaBoost, which routes nothing
            return False
