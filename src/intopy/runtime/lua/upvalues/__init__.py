"""What `debug` may do to a compiled function and its upvalues."""
