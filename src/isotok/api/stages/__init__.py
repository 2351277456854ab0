"""The objects of `isotok.normalizers` and its sister modules: mutable handles on Spec records."""
