"""One mail a day or a week, in place of the single ones."""
