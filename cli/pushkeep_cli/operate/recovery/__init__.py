"""Bringing a restored or retained table, and its keys, into a stack."""
