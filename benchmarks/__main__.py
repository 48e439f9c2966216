"""Run the chosen parts, and print a Markdown table for each."""

import argparse
import time
from importlib import import_module

from benchmarks.machine import describe_machine
from benchmarks.results import markdown_table
from benchmarks.samples import Scale

# Each is a module with a docstring that gives its method, and a function `measure(scale)`.
PARTS = (
    "peers", "speed", "variants", "multilabel", "memory", "imports", "features", "pages", "slider",
    "lab", "parquet", "wide_frames", "command_line",
)  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--scale", type=float, default=1, help="the share of the rows to use")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.parts if name not in PARTS]:
        parser.error(f"no part is called {unknown[0]!r}; choose from {', '.join(PARTS)}")

    print(f"# Benchmarks\n\n{describe_machine()}")
    if arguments.scale != 1:
        print(f"\nRun at {arguments.scale:g} of the sizes that the targets are set for.")
    start = time.perf_counter()
    for name in arguments.parts or PARTS:
        part = import_module(f"benchmarks.{name}")
        print(f"\n## {name}\n\n{part.__doc__}".rstrip(), end="\n\n", flush=True)
        print(markdown_table(part.measure(Scale(arguments.scale))), flush=True)
    print(f"\nThe run took {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    main()
