"""`intopy port`, for any language: the package on disk, and its verification."""
