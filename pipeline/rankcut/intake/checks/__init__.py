"""The checks that every row passes, and the ledger of the rows left out."""
