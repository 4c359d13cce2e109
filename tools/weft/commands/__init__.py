"""One module for each subcommand that reads a trace."""
