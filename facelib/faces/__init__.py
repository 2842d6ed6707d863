"""From a photo to its faces: read, detect, align, describe, cache."""
