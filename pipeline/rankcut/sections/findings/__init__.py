"""The findings of earlier reviews, which the config lists with their owners and due dates."""
