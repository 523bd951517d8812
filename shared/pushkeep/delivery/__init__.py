"""Getting a stored notification out on its channels. pipeline.py has the steps in order."""
