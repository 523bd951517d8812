"""The `pushkeep` command and the local stack; never deployed."""

# Also the `Version` output of template.yaml.
__version__ = "0.4.0"
