"""One module per subcommand: see `isotok.cli`."""
