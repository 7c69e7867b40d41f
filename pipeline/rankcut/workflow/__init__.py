"""The stages of a run and of a recomputation. They loop over the sections and name none."""
