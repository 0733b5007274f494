"""The command line starts in app.py, which parses the arguments and calls a function of commands.py."""
