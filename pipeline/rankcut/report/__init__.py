"""From results to documents: HTML, PDF and a workbook. Nothing here computes a statistic."""
