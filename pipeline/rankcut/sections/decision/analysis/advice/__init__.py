"""Keep, retune or switch: savings against the rule in use, and the advice that follows from them."""
