"""The Word writer. It converts the finished HTML page, so no sentence is written twice."""
