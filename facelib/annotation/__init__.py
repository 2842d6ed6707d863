"""The parts that `facelib.Annotator` joins."""
