"""A plan written out as configs that give it again."""
