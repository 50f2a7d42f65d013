"""One run of `layervote detect`: its checks, its progress and where its results go."""
