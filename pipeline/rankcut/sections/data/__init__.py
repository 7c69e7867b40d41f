"""Where the rows came from, and which were left out. Intake writes its record."""
