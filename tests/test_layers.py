"""Imports point one way through the layers, never in a circle, and `import accviz` stays light."""

import ast
import re
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Old pickles import these, and nothing else does.
ALIASES = {
    Path("accviz", name)
    for name in ("_tally.py", "_inputs/dataset.py", "_analyses/findings/remarks.py")
}
MODULES = sorted({path.relative_to(ROOT) for path in (ROOT / "accviz").rglob("*.py")} - ALIASES)
SOURCES = {module: (ROOT / module).read_text(encoding="utf-8") for module in MODULES}
# A module may import from its own layer and from those before it.
LAYERS = [
    {"_errors", "_text", "_arrays", "_threads", "_files", "_decimals"},
    {"_data"},
    {"_stats"},
    {"_inputs"},
    {"_counts"},
    {"_metrics"},
    {"_analyses"},
    {"_findings"},
    {"_blocks"},
    {"_panels"},
    {"_render", "_formats"},
    {"_view"},
    {"_opening"},
    {"_jupyter"},
    {"_report", "_comparison", "_rule", "_check", "__init__"},
    {"_cli", "__main__"},
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}


def top_level_name(module):
    return module.with_suffix("").parts[1]


def imported_names(source, package):
    """Yield the dotted name of everything that a source imports, inside functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def upward_imports(source, module):
    found = []
    for name in imported_names(source, ".".join(module.parent.parts)):
        package, top_level, *_ = [*name.split("."), "__init__"]
        # A name that is no module, as in `from accviz import Report`, comes from `__init__`.
        rank = RANK.get(top_level, RANK["__init__"])
        if package == "accviz" and rank > RANK[top_level_name(module)]:
            found.append(name)
    return found


def dotted(module):
    return ".".join(module.with_suffix("").parts).removesuffix(".__init__")


def import_graph(sources):
    """Give each module the modules that it imports, also only for types or inside functions."""
    known, graph = set(map(dotted, sources)), {}
    for module, source in sources.items():
        names = imported_names(source, ".".join(module.parent.parts))
        graph[dotted(module)] = known & {n if n in known else n.rpartition(".")[0] for n in names}
    return graph


def test_every_module_is_in_a_layer():
    assert [str(module) for module in MODULES if top_level_name(module) not in RANK] == []


@pytest.mark.parametrize("module", [m for m in MODULES if top_level_name(m) in RANK], ids=str)
def test_a_module_imports_nothing_from_a_later_layer(module):
    assert upward_imports(SOURCES[module], module) == []


@pytest.mark.parametrize(
    "source",
    [
        "import accviz",
        "import accviz._render.text",
        "from accviz import Report",
        "from .. import _metrics",
        "from .._report import Report",
        "def late():\n    from accviz._analyses import findings",
    ],
)
def test_an_upward_import_is_seen_however_it_is_written(source):
    assert upward_imports(source, Path("accviz/_counts/binary.py"))


def test_no_modules_import_each_other_in_a_circle():
    graph = import_graph(SOURCES)
    assert set(TopologicalSorter(graph).static_order()) == set(graph)


def test_a_circle_inside_one_layer_is_seen():
    widget = Path("accviz/_jupyter/widget.py")
    circular = SOURCES | {widget: "if TYPE_CHECKING:\n    from .notebook import Notebook"}
    with pytest.raises(CycleError, match=r"_jupyter\.notebook"):
        TopologicalSorter(import_graph(circular)).prepare()


def test_renderers_and_blocks_know_nothing_of_tasks_counts_or_analyses():
    allowed = LAYERS[0] | {"_data", "_blocks", "_render"}
    for module, imported in import_graph(SOURCES).items():
        if module.startswith(("accviz._render", "accviz._blocks")):
            assert {name.split(".")[1] for name in imported} <= allowed, module
    scripts = (ROOT / "accviz/_render/web").rglob("*.js")
    task = re.compile(r"""["'`](binary|multiclass|multilabel)|\btask\b""")
    assert [path.name for path in scripts if task.search(path.read_text(encoding="utf-8"))] == []


def test_importing_accviz_loads_no_heavy_library():
    command = [sys.executable, "-c", "import sys; from accviz import *; print(*sys.modules)"]
    loaded = subprocess.check_output(command, cwd=ROOT, text=True).split()
    assert {"matplotlib", "ipywidgets", "sklearn"}.intersection(loaded) == set()
