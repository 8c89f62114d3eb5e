"""How much noise in its senses each agent withstands, once it is tuned."""
