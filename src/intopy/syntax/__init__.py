"""What every front end needs: source text, tokens and diagnostics."""
