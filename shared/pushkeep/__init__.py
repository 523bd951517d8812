"""The code that every Pushkeep function shares; deployed as one Lambda layer."""
