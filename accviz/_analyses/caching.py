"""Keep a method's results on its object, as `cached_property` keeps a property's."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[[Any, Any], Any])


def cached_method(method: Method, only_last: bool = False) -> Method:
    """Cache a method of one argument.

    Unlike with `functools.cache`, the results are freed with their object. Arguments are compared
    by their `repr`, so they need not be hashable, and the NaN that stands for no threshold matches.
    """
    attribute = f"_results_of_{method.__name__}"

    @wraps(method)
    def cached(owner: object, argument: object) -> object:
        results, key = vars(owner).get(attribute, {}), repr(argument)
        if key not in results:
            results = ({} if only_last else results) | {key: method(owner, argument)}
            vars(owner)[attribute] = results
        return results[key]

    return cast("Method", cached)


def cached_last_call(method: Method) -> Method:
    """Cache only the latest result, for a method that is called anew as the slider moves."""
    return cached_method(method, only_last=True)
