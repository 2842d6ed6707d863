from experiments.runner import claims


def claim(text, data, verdict, **more):
    stated = {"where": "Wang 2011, Table 1", "paper": "+17", "ours": f"+{len(data)}"}
    plain = {"headline": False, "why": "", "see": []}
    return stated | plain | {"text": text, "data": data, "verdict": verdict} | more


FAILS = claim("Gains", "web16", "not reproduced", why="little is wrong", see=["room"])
(ROWS,) = claims.rows_by_source(
    {
        "06_a": {
            "exhibits": {"figures/06_a/room.png": {}},
            "claims": [claim("Fast", "LFW", "reproduced", why="no need to say"), FAILS],
        },
        "12_b": {"exhibits": {}, "claims": [claim("Gains", "LFW", "reproduced", headline=True)]},
    }
).values()


def test_a_claim_counts_once_and_is_judged_by_every_data_set():
    assert claims.tally(ROWS) == "reproduced: 1; depends on the data: 1"
    assert [row[0]["text"] for row in claims.main(ROWS)] == ["Gains"]


def test_a_claim_has_one_line_with_the_cause_of_a_difference():
    _, _, fast, gains = claims.lines(ROWS, "Paper").splitlines()
    assert fast.endswith("| +17 | *LFW:* +3 | **reproduced** |  |")
    assert "| *LFW:* +3 (reproduced)<br>*web16:* +5 (not reproduced) |" in gains
    assert gains.endswith("| Little is wrong. See [room](figures/06_a/room.png). |")
