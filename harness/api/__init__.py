"""What `import harness` offers. The commands call these functions."""
