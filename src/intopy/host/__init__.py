"""Running, loading and checking translated programs."""
