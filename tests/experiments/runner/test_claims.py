from experiments.runner.report import lines_by_source


def claim(text, data, verdict, **more):
    stated = {"where": "Wang 2011, Table 1", "paper": "+17", "ours": f"+{len(data)}"}
    plain = {"headline": False, "why": "", "see": []}
    return stated | plain | {"text": text, "data": data, "verdict": verdict} | more


def test_a_claim_has_one_line_with_each_data_set_and_the_cause_of_each_difference():
    fails = claim("Gains", "web16", "not reproduced", why="little is wrong", see=["room"])
    first = [claim("Fast", "LFW", "reproduced", why="no need to say"), fails]
    second = [claim("Gains", "LFW", "inconclusive", headline=True)]
    records = {
        "06_a": {"exhibits": {"figures/06_a/room.png": {"main": False}}, "claims": first},
        "12_b": {"exhibits": {}, "claims": second},
    }
    fast, gains = lines_by_source(records)["Wang 2011"]
    assert (fast["verdict"], fast["why"], fast["headline"]) == ("reproduced", "", False)
    assert (gains["verdict"], gains["headline"]) == ("depends on the data", True)
    assert gains["ours"] == "*LFW:* +3 (inconclusive)<br>*web16:* +5 (not reproduced)"
    assert gains["why"].split("<br>") == [
        "*LFW:* We do not know.",
        "*web16:* Little is wrong. See [room](figures/06_a/room.png).",
    ]


def test_a_line_shows_each_data_sets_own_target_where_they_differ():
    claims = [
        claim("Right", "LFW", "met", where="Our target", paper="89%"),
        claim("Right", "actors60", "met", where="Our target", paper="55%"),
        claim("Fast", "LFW", "met", where="Our target", paper="2 s"),
        claim("Fast", "actors60", "met", where="Our target", paper="2 s"),
    ]
    right, fast = lines_by_source({"25_a": {"exhibits": {}, "claims": claims}})["Our target"]
    assert right["paper"] == "*LFW:* 89%<br>*actors60:* 55%"
    assert fast["paper"] == "2 s"
