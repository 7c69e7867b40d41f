"""Keep or switch: savings against the rule in use, and the recommendation that follows from them."""
