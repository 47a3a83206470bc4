import random
import sys

from webmine.content.spaces import one_line, one_line_in_utf8


def test_both_ways_of_folding_space_agree():
    spaces = [character for character in map(chr, range(sys.maxunicode)) if character.isspace()]
    chance = random.Random(0)
    for _ in range(2000):
        text = "".join(chance.choices([*spaces, *"ab \0é…中" * 5], k=chance.randrange(9)))
        assert one_line_in_utf8(text) == one_line(text).encode()
