"""The typing rule for each kind of node. `library` has those of library functions."""
