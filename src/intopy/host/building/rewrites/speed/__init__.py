"""Rewrites that only save time. Each gives mypyc a form that it compiles better."""
