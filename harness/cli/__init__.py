"""The commands: parse, call the Python API, print. Each imports what it needs when it runs, so that help is instant."""
