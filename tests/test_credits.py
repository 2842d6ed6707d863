from facelib.credits import Credit, read_credits, write_credits


def test_credits_come_back_as_written_and_stay_text(tmp_path):
    assert read_credits(tmp_path) == {}
    credits = {"a.jpg": Credit("1", author='=Zoë, "Z"', licence="NA"), "-b.jpg": Credit()}
    write_credits(tmp_path, credits)
    assert read_credits(tmp_path) == credits
    assert "\"'=Zoë" in (tmp_path / "sources.csv").read_text("utf-8")


def test_credits_typed_in_a_spreadsheet(tmp_path):
    (tmp_path / "sources.csv").write_text("License;Photo;License URL\nCC0;a.jpg;there\n")
    assert read_credits(tmp_path) == {"a.jpg": Credit(licence="CC0", licence_url="there")}
