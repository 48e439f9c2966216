"""A report in a notebook. Importing a module of this package loads IPython and ipywidgets."""
