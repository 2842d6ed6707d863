"""A crawl on disk: read, build, store, correct, review, export."""
