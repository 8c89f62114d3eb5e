"""Plan cells, subtract the store, compute what is missing in chunks, and read it back."""
