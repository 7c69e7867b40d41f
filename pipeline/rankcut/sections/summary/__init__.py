"""The first page's verdicts. Only this section sees both the ranking and the decision."""
