from collections import Counter

from reducelab.base import paths


def test_no_two_modules_share_a_name():
    names = Counter(file.name for file in paths.PACKAGE.rglob("[a-z]*.py"))
    assert [name for name, count in names.items() if count > 1] == []
