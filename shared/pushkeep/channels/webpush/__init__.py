"""The Web Push channel."""
