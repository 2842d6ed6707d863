"""The Wikimedia client, and collecting photos by name."""
