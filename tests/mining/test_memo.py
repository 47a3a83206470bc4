import random

import polars as pl

from webmine.mining.usage import memo


def test_each_value_is_worked_out_once_while_there_is_room(monkeypatch):
    asked = []

    def number_in(values):
        asked.extend(values)
        return values.cast(int)

    dice, remembered = random.Random(0), memo.Memo(number_in, int)

    def answers_are_right():
        batches = [[dice.randrange(3000) for _ in range(size)] for size in (0, 5, 50_000, 1, 700)]
        return all(remembered(pl.Series(it, dtype=int).cast(str)).to_list() == it for it in batches)

    assert answers_are_right() and len(asked) == len(set(asked))
    monkeypatch.setattr(memo, "_MOST_BYTES", 1000)
    assert answers_are_right() and len(asked) > len(set(asked))
