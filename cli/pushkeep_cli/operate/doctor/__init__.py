"""`pushkeep doctor`: each check gives findings, and each fault comes with its mend."""
