"""Plugins, the runtimes that start them, and the pool of running workers."""
