"""The command line: flags in, text out. It imports the rest only once a command is chosen."""
