def test_an_index_counts_the_labs_elements_however_narrow_the_load(reducelab, root):
    starter = root / "labs" / "11-block-min" / "lab11.cu"
    done = reducelab("check", "11", "--file", starter, "--n", 64, "--device", "sim", "--json")
    messages = [finding["message"] for finding in done.json["findings"]]
    assert any("outside the array, which has 64 elements" in text for text in messages), messages
