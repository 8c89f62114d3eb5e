"""Tables, figures and a page for a sweep, from the store alone."""
