"""Tables and figures as data. Every section draws with these, and every writer reads them."""
