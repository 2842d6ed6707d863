from experiments.runner import claims


def claim(text, data, verdict, **more):
    stated = {"where": "Wang 2011, Table 1", "paper": "+17", "ours": f"ours on {data}"}
    return stated | {"text": text, "data": data, "verdict": verdict} | more


SOURCES = claims.rows_by_source(
    {
        "06_a": {
            "claims": [
                claim("Gains", "LFW", "reproduced", headline=True, why="it has room"),
                claim("Fast", "LFW", "not comparable", headline=True),
                claim("Secret", "", "not testable", why="no data"),
            ]
        },
        "12_b": {"claims": [claim("Gains", "web16", "not reproduced")]},
    }
)


def test_a_headline_is_judged_by_every_data_set_and_not_only_its_own():
    mixed, unsettled = claims.findings(SOURCES)
    assert mixed.startswith("**What depends on the data**")
    assert mixed.endswith("on LFW (ours on LFW): it has room. Not reproduced on web16.")
    assert unsettled.startswith("**What our data cannot settle**\n\n- [Fast]")


def test_data_sets_stand_side_by_side_and_no_claim_is_lost():
    wide, single, untested = claims.side_by_side(SOURCES["Wang 2011"])
    header, _, row = (line.strip("| ").split(" | ") for line in wide.splitlines())
    assert header == ["Claim", "Paper", "LFW", "web16"]
    assert row[3] == "[**not reproduced**](notebooks/12_b.ipynb)<br>ours on web16"
    assert "| Fast (Table 1) | +17 | LFW |" in single
    assert untested.endswith("- Secret (Table 1): no data")
