"""review.html: a page that opens from disk, where a person checks and corrects a gallery."""
