"""From operating points to projections, costs and the preferred rule."""
