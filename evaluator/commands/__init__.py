"""The subcommands of `evaluator`. Each imports what it needs only when it is run."""
