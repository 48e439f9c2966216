"""Imports point one way through the layers, never in a circle, and `import accviz` stays light."""

import ast
import re
import subprocess
import sys
from collections import Counter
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
    {"_view", "_zone_view"},
    {"_opening"},
    {"_jupyter"},
    {"_report", "_comparison", "_zone", "_rule", "_check", "__init__"},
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


# Plain mathematics, which is no distribution's function.
SPECIAL_FUNCTIONS = {"expit", "logit", "softmax", "logsumexp", "xlog1py"}
# What tells whether there are groups, or reaches into them.
ABOUT_GROUPS = {
    *("groups", "n_groups", "clusters", "assigned_clusters", "n_clusters", "by_cluster"),
    *("cluster_weights", "Clusters", "ClusterDesign", "cluster_design", "jackknife"),
}


def sources_in(*layers):
    return {m: source for m, source in SOURCES.items() if top_level_name(m) in layers}


def distribution_calls(source):
    names = [name.split(".") for name in imported_names(source, "accviz")]
    used = [name[-1] for name in names if name[:2] == ["scipy", "special"] and len(name) > 2]
    used += re.findall(r"\bspecial\.(\w+)", source)
    libraries = [name for name in names if name[:2] == ["scipy", "stats"] or "NormalDist" in name]
    return {*used, *map(".".join, libraries)} - SPECIAL_FUNCTIONS


def mentions_of_groups(source):
    nodes = list(ast.walk(ast.parse(source)))
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    imported = {part for name in imported_names(source, "accviz") for part in name.split(".")}
    return (attributes | imported) & ABOUT_GROUPS


def test_distribution_functions_are_called_only_in_the_statistics():
    elsewhere = sources_in(*set(RANK) - {"_stats"})
    assert {
        m: calls for m, source in elsewhere.items() if (calls := distribution_calls(source))
    } == {}


def test_no_metric_or_analysis_asks_whether_there_are_groups():
    sources = sources_in("_metrics", "_analyses")
    assert {
        m: names for m, source in sources.items() if (names := mentions_of_groups(source))
    } == {}


@pytest.mark.parametrize(
    ("rule", "source"),
    [
        (distribution_calls, "from scipy import special\nspecial.ndtri(0.5)"),
        (distribution_calls, "from scipy.special import expit, betainc"),
        (distribution_calls, "from scipy import stats"),
        (distribution_calls, "from statistics import NormalDist"),
        (mentions_of_groups, "if dataset.groups is None: pass"),
        (mentions_of_groups, "has_groups = tally.by_cluster is not None"),
        (mentions_of_groups, "from accviz._stats.design.cluster_design import ClusterDesign"),
    ],
)
def test_a_breach_of_those_rules_is_seen(rule, source):
    assert rule(source)


def test_roc_auc_and_log_loss_are_each_written_once():
    everything = "\n".join(SOURCES.values())
    assert len(re.findall(r"(?m)^def \w*roc_auc_influence\(", everything)) == 1
    logarithms = {
        m
        for m, source in sources_in("_inputs", "_metrics").items()
        if re.search(r"\.log\((?!10|0\.5)", source)
    }
    assert logarithms == set()  # they call `_data/losses.py`


def test_the_pages_script_works_out_no_interval():
    scripts = (ROOT / "accviz/_render/web").rglob("*.js")
    statistics = re.compile(r"Math\.hypot|1\.9[56]|variance|wilson", re.IGNORECASE)
    assert [path.name for path in scripts if statistics.search(path.read_text("utf-8"))] == []


def test_each_tuned_constant_names_a_test_that_exists():
    blocks = SOURCES[Path("accviz/_stats/tuned_constants.py")].split("import inf")[1].strip()
    tests = "".join(path.read_text("utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    for block in blocks.split("\n\n"):
        (name,) = re.findall(r"`(test_\w+)`", block)
        assert f"def {name}(" in tests


def test_no_folder_is_crowded_and_no_name_is_overused():
    modules = [module for module in MODULES if not module.name.startswith("__")]
    classes = re.findall(r"(?m)^class (\w+)", "\n".join(SOURCES.values()))

    def over(limit, names):
        return {name for name, count in Counter(names).items() if count > limit}

    assert over(15, (module.parent for module in modules)) == set()
    assert over(2, (module.name for module in modules)) == set()
    assert over(1, classes) == set()


def test_importing_accviz_loads_no_heavy_library():
    command = [sys.executable, "-c", "import sys; from accviz import *; print(*sys.modules)"]
    loaded = subprocess.check_output(command, cwd=ROOT, text=True).split()
    assert {"matplotlib", "ipywidgets", "sklearn"}.intersection(loaded) == set()
