import pandas as pd

from experiments.benchmarks.full_size import agreement, targets


def test_only_surely_named_faces_count_and_each_needs_its_box_and_name():
    columns = ["photo", "x", "name", "confidence"]
    earlier = [
        ("a", 0, "Ann", 1.0),  # Kept, a little to the side.
        ("a", 100, "Bo", 0.95),  # Found, under another name.
        ("a", 200, "Cy", 0.9),  # Lost, though the name is in the photo.
        ("b", 0, "Ann", 1.0),  # Lost with its photo.
        ("a", 300, "Ann", 0.5),
        ("a", 400, "", 1.0),
    ]
    now = [("a", 3, "Ann", 0.6), ("a", 100, "Cy", 1.0)]
    frames = (
        pd.DataFrame(rows, columns=columns).assign(y=0, w=50, h=50) for rows in (earlier, now)
    )
    record = agreement(*frames)
    assert record == {"faces": [6, 2], "sure": 4, "found": 2, "alike": 1}
    speed, kept = targets(record | {"photos": 2, "before": 3.0, "now": 2.0})
    assert speed.met and not kept.met
