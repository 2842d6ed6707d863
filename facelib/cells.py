"""What the cells of users' tables mean."""

TRUTH = {
    **dict.fromkeys(["1", "1.0", "1,0", "true", "yes"], True),
    **dict.fromkeys(["0", "0.0", "0,0", "false", "no"], False),
}
"""Yes and no in lower case, as people, spreadsheets and pandas write them."""
