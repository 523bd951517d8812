"""Subscribers without an account. A guest is a participant with one browser and an end date."""
