import pytest


@pytest.mark.parametrize("arguments", [(), ("reset",)])
def test_each_leaking_line_is_named_once(simulate, arguments):
    findings = simulate("leaks.cu", *arguments, leak_check=True).findings
    assert [(each.kind, each.severity, each.sites[0].line, each.count) for each in findings] == [
        ("leak", "warning", 5, 3),
        ("leak", "warning", 6, 1),
    ]


def test_leaks_are_reported_only_on_request(simulate):
    assert simulate("leaks.cu").findings == ()
