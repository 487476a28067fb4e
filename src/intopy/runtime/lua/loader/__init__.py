"""Making functions of sources, generated files and binary chunks."""
