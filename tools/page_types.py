"""Print TypeScript types for all that Python sends to the page, and that the page sends back.

`make check` writes them to `build/`, where `tsc` reads them as the namespace `Data`. So a key that
is misspelt, or renamed on one side only, fails the check.
"""

import types
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from typing import (
    Annotated,
    Any,
    Literal,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from accviz._blocks import Block, series
from accviz._jupyter.messages import Move, Reply, Request, Traits
from accviz._render.codec import Packed
from accviz._render.page_data import (
    CompressedPage,
    OnRelease,
    PrecomputedPart,
    is_omitted_if_empty,
    sent_fields,
)
from accviz._text.phrases import Sentences

ROOTS = CompressedPage, PrecomputedPart, OnRelease, Traits, Reply
UNIONS = {"Request": Request, "Move": Move, "Packed": Packed}

# A series is sent as its position in a list. `Ref` records the type of its value at a stop.
PREAMBLE = "type Ref<T> = number & { readonly gives: T };"
SIMPLE = {
    str: "string",
    Sentences: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    types.NoneType: "null",
    Any: "unknown",
    series.NumberSeries: "Ref<number>",
    series.TextSeries: "Ref<string>",
    series.Names: "Ref<string[]>",
    series.RemarkSeries: 'Ref<import("../accviz/_render/web/series.js").Remark | null>',
    series.MatrixSeries: 'Ref<import("../accviz/_render/web/series.js").Sparse>',
}


def declarations():
    """Return the whole TypeScript namespace."""
    interfaces = {}
    for root in ROOTS:
        type_of(root, interfaces)
    unions = [f"type {name} = {type_of(union, interfaces)};" for name, union in UNIONS.items()]
    return "\n".join(["declare namespace Data {", PREAMBLE, *unions, *interfaces.values(), "}"])


def type_of(hint, interfaces):
    """Return the TypeScript for a type hint, and add the classes that it names to `interfaces`."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in SIMPLE:
        return SIMPLE[hint]
    if is_dataclass(hint) or is_typeddict(hint):
        name = hint.__name__
        if name not in interfaces:
            interfaces[name] = f"interface {name} {{ {' '.join(members(hint, interfaces))} }}"
        return name
    if origin is Annotated:  # plain data that was made from the class after the comma
        return type_of(arguments[1], interfaces)
    if origin is Literal:
        return " | ".join(f'"{value}"' for value in arguments)
    parts = [type_of(argument, interfaces) for argument in arguments]
    if origin in (Union, types.UnionType):
        return " | ".join(parts)
    if origin in (list, Sequence):
        return f"({parts[0]})[]"
    if origin in (dict, Mapping):
        return f"Record<{', '.join(parts)}>"
    if origin is tuple:
        return f"[{', '.join(parts)}]"
    raise TypeError(f"The page cannot be sent a {hint}.")


def members(kind, interfaces):
    """Yield the TypeScript members of a TypedDict, or of a dataclass as it is sent."""
    hints = get_type_hints(kind, include_extras=True)
    if is_typeddict(kind):
        for name, hint in hints.items():
            yield f"{name}{'?' * (name in kind.__optional_keys__)}: {type_of(hint, interfaces)};"
        return
    if kind in get_args(Block):
        yield f'kind: "{kind.__name__}";'
    for field in sent_fields(kind):
        written = type_of(hints[field.name], interfaces)
        is_optional = written.endswith(" | null") or is_omitted_if_empty(field)
        yield f"{field.name}{'?' * is_optional}: {written.removesuffix(' | null')};"


if __name__ == "__main__":
    print(declarations())
