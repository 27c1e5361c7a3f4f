from reducelab.student.hints import choose_hints

HINTS = {"default": ["d1", "d2", "d3"], "two-warps": ["w1"], "shared-race": ["r1", "r2"]}


def test_the_most_pressing_cause_with_hints_comes_first():
    assert choose_hints(HINTS, []) == ["d1", "d2", "d3"]
    assert choose_hints(HINTS, ["two-warps", "shared-race"]) == ["w1", "d1", "d2"]
    assert choose_hints(HINTS, ["one-warp", "shared-race"]) == ["r1", "r2", "d1"]
    assert "compiler" in choose_hints(HINTS, ["compile-error"])[0]


def test_each_request_gives_one_more_up_to_three(reducelab, folder):
    shown = [reducelab("hint", cwd=folder).stdout.count("\nHint ") for _ in range(4)]
    assert shown == [1, 2, 3, 3]


def test_hints_follow_the_last_check(reducelab, folder, solve):
    assert "Draw eight slots" in reducelab("hint", cwd=folder).stdout
    solve("01-interleaved")
    file = folder / "labs/01-interleaved/lab01.cu"
    file.write_text(file.read_text().replace("__syncthreads();  //", "//"))
    assert reducelab("check", "--device", "sim", cwd=folder).returncode == 1
    hint = reducelab("hint", cwd=folder).stdout
    assert "What makes it wait" in " ".join(hint.split())
    assert "Hint 2" not in hint
