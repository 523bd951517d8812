"""`pushkeep verify`: one real push through a stack, to a browser that this process plays."""
