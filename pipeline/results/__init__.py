"""The shape of results.json, the only thing that passes from the analysis to the report."""

from pipeline.results.report import Results

__all__ = ["Results"]
