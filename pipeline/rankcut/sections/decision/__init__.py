"""What each rule flags and costs: rule, operating point, projection, cost. Nothing here is given an AUC."""
