"""Cleaning a crawl: strangers, copies, findings, corrections and the stored gallery."""
