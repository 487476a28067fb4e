"""Files, pipes and the standard streams, as C has them."""
