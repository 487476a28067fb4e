"""From data to the core tree: macros, derived forms and libraries."""
