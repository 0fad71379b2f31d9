"""Settings for `make docs`."""

import sys

import fiberscope

project = "fiberscope"
author = "the fiberscope authors"
copyright = f"2027, {author}"
release = fiberscope.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_title = f"{project} {release}"
html_copy_source = False
myst_heading_anchors = 3  # the anchors that a code host gives to headings
smartquotes_action = "D"  # dashes, but no curly quotes in what may be code

default_role = "code"  # docstrings mark code with single backticks
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # the docstrings give the types, in words
autodoc_preserve_defaults = True
napoleon_google_docstring = False
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_use_param = False  # keeps several parameters under one description
toc_object_entries_show_parents = "hide"

# `fs.statistics` and its like are short names for deeper modules, and the pages show those names.
for name in ("statistics", "examples", "mixing"):
    sys.modules[f"fiberscope.{name}"] = getattr(fiberscope, name)
