"""The report as one HTML page, from which the PDF is also laid out."""
