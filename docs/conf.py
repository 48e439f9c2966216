"""Sphinx's settings for the site, which `make docs` builds."""

import sys
from pathlib import Path

import accviz

sys.path.insert(0, str(Path(__file__).parents[1]))

project = "accviz"
release = accviz.__version__
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "tools.site_extension",
]

# Headings get GitHub's anchors, so that one link works in the repository and on the site.
myst_heading_anchors = 3
# Curly quotes would break a requirement or a label that a reader copies from the text.
smartquotes_action = "D"

add_module_names = False
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"
default_role = "py:obj"
napoleon_use_ivar = True
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"accviz {release}"
html_static_path = ["site.css"]
html_css_files = ["site.css"]
html_copy_source = False
# Summaries of search results are fetched, which fails for a site that is opened as files.
html_show_search_summary = False
html_show_copyright = False
html_show_sphinx = False
