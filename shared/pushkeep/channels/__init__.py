"""The ways to reach a person. Each implements the protocol in protocol.py."""
