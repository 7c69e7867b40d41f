"""What to expect from the periods whose outcomes are still to come."""
