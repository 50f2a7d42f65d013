"""One module a subcommand: its summary as the docstring, `add_arguments` and `run`."""
