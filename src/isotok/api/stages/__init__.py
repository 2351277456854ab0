"""The objects of `isotok.normalizers` and its sister modules: mutable handles on Spec records."""

from isotok.api.stages import classes as classes  # which registers the sections
