"""A team's own folder: what `pushkeep init` writes, and what `pushkeep build` makes of it."""
