"""The statements that have fast forms."""
