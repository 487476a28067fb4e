"""What typed code shares with Lua's runtime. A port can import it without that."""
