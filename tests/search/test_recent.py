from webmine.search.recent import Recent


def test_what_was_used_longest_ago_makes_room():
    def make(key):
        made.append(key)
        return key.upper()

    made, recent = [], Recent(5, len)
    assert [recent.get(key, make) for key in ("ab", "cd", "ab", "ef", "ab", "cd")][-2:] == ["AB", "CD"]
    assert made == ["ab", "cd", "ef", "cd"]
