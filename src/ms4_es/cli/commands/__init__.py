"""The subcommands, a module for each job. `cli.main` lists them."""
