"""The layouts that a study can name with its `report` key."""
