"""Join the page's ES modules into one script, so that installing needs no Node.

The modules keep to a small dialect, and anything outside it is refused:
named imports of relative files, `export function` and `export const`, and no text that spans
lines. `import name from "./file.css"` gives that file's text. They are formatted by biome, so a
slash that divides has a space after it, and one that opens a regular expression has none.
All exports share one scope, which spares the script its imports, so no two may have the same name.
"""

import hashlib
import json
import posixpath
import re
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath

# Each exports a function of its own name. A file leaves out all that only a widget needs.
FILE_ENTRY, WIDGET_ENTRY = "main.js", "notebook/widget.js"

_IMPORT = re.compile(r'^import (\{[\w\s,]+\}|\w+) from "(\.[\w./-]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:function|const) (\w+))", re.MULTILINE)
_COMMENT_LINES = re.compile(
    r"^[ \t]*(?:/\*(?:(?!\*/).)*\*/|//[^\n]*)[ \t]*\n", re.MULTILINE | re.DOTALL
)
_INLINE_TYPE = re.compile(r"/\*\* @type .*? \*/ ?")
# Strings, comments and regular expressions, which must stay as they are.
_JS_TEXT = (
    r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`.*`|//.*\n"""
    r"|/(?!=? )(?:\\.|\[(?:\\.|[^]\\])*\]|[^/\\\n])+/)"
)
# The linter has seen to it that no constant is assigned to, so `let` serves as well as `const`.
_JS_LONGHAND = re.compile(_JS_TEXT + r"|(?<![\w.])const(?= )|\((\w+)\)(?= =>)")
# White space and last separators that no token needs.
_JS_PADDING = re.compile(
    _JS_TEXT + r"|,(?=\s?[)\]}])|;(?=\s?})"
    r"|(?<=[-+]) (?![-+])|(?<![-+]) (?=[-+])|(?<=[,:;=(\[{?&|<>*])\s|\s(?=[=)\]}{(?:&|<>*.])"
    r"""| (?=[!\["])|(?<=[)}]) (?=\w)"""
)
_CSS_PADDING = re.compile(r"(?<=[{};:,>]) |;? (?=[{}>])")
_OUTSIDE_DIALECT = re.compile(r"^(?:import|export)\b|</script|<!--", re.MULTILINE | re.IGNORECASE)


def script(unused: frozenset[str] = frozenset()) -> str:
    """Return the script that draws every page of its version in a document.

    It leaves out the `unused` modules, into which its pages must never call.
    """
    return f'({_program(FILE_ENTRY, unused)})().mountAll("{version(unused)}");'


def widget_module() -> str:
    """Return the ES module that anywidget loads."""
    return f'export default ({_program(WIDGET_ENTRY)})().widget("{version()}");'


@cache
def version(unused: frozenset[str] = frozenset()) -> str:
    """Return a short hash of the script, so that it leaves alone the pages of other versions."""
    return hashlib.sha256(_program(WIDGET_ENTRY, unused).encode()).hexdigest()[:8]


def fill_file(title: str, body: str) -> str:
    """Return a whole HTML file, from the markup of its title and of its body."""
    parts = {"title": title, "body": body}
    return re.sub(r"@@(\w+)@@", lambda match: parts[match[1]], read("file.html"))


def read(name: str) -> str:
    """Read one of the page's source files."""
    return files(__package__).joinpath("web").joinpath(name).read_text(encoding="utf-8")


@cache
def _program(entry: str, unused: frozenset[str] = frozenset()) -> str:
    """Return the source of one function that holds `entry` and all that it imports."""
    modules: dict[str, str] = {}
    for name in sorted(unused):  # an unused style sheet is still joined to the others
        modules[name] = "" if name.endswith(".js") else f'const {_variable(name, modules)}="";\n'
    _add_module(entry, modules, ())
    exporters: dict[str, str] = {}
    for module in modules:
        for name in _EXPORT.findall(read(module)):
            if exporters.setdefault(name, module) != module:
                raise ValueError(f"{exporters[name]} and {module} both export {name}.")
    # The program hands its own text to the page, for the download button.
    return (
        f"function accviz(){{\n{''.join(modules.values())}"
        f"return {PurePosixPath(entry).stem}(String(accviz));}}"
    )


def _add_module(name: str, modules: dict[str, str], importers: tuple[str, ...]) -> None:
    """Add a module after those that it imports, each in a scope of its own."""
    if name in importers:
        raise ValueError(f"{name} imports itself, through {importers}.")
    if name in modules:
        return
    if not name.endswith(".js"):
        text = _compact(read(name)).replace("\n", " ")
        text = json.dumps(_CSS_PADDING.sub("", text)).replace("<", "\\u003c")
        modules[name] = f"const {_variable(name, modules)}={text};\n"
        return

    def link(match: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), match[2]))
        _add_module(target, modules, (*importers, name))
        return "" if target.endswith(".js") else f"const {match[1]}={_variable(target, modules)};"

    source = _IMPORT.sub(link, read(name))
    exported = ",".join(_EXPORT.findall(source))
    body = _compact(_EXPORT.sub("", source))
    spans_lines = any(line.count("`") % 2 for line in body.splitlines())
    short = _JS_LONGHAND.sub(lambda match: match[1] or match[2] or "let", body)
    dense = _JS_PADDING.sub(r"\1", short)
    if spans_lines or _OUTSIDE_DIALECT.search(f"{body}\n{dense}"):
        raise ValueError(f"{name} is outside the dialect that {__name__} can join.")
    modules[name] = f"const{{{exported}}}=(()=>{{{dense}\nreturn{{{exported}}}}})();\n"


def _compact(source: str) -> str:
    """Remove comments that fill their lines, type casts, indentation and blank lines."""
    lines = _INLINE_TYPE.sub("", _COMMENT_LINES.sub("", source)).splitlines()
    return "\n".join(filter(None, map(str.strip, lines)))


def _variable(name: str, modules: dict[str, str]) -> str:
    """Return the variable for an imported text, numbered by its position among the modules."""
    return f"${[*modules, name].index(name)}"
