"""What a build consists of, its checks, and writing it as a folder or a wheel."""
