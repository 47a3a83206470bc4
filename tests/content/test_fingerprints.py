import subprocess
import sys

import numpy as np
import pytest

from webmine.content.fingerprints import fingerprint, fingerprint_and_gist, gist


def resemblance(one, other):
    return np.mean(np.equal(*(np.frombuffer(fingerprint(text).minhash, "<u4") for text in (one, other))))


def test_only_white_space_is_folded_in_the_exact_hash():
    assert fingerprint("a  b\nc").exact == fingerprint(" a b c").exact
    assert len({fingerprint(text).exact for text in ("a b", "A b", "a, b", "ab", "?", "!")}) == 6
    assert fingerprint(" \n").exact == 0


@pytest.mark.parametrize("word", [lambda n: f"слово{n} ", lambda n: chr(0x4E00 + n)])
def test_the_minhash_estimates_resemblance(word):
    one, other = ("".join(map(word, range(start, start + 904))) for start in (0, 300))
    assert fingerprint(one).shingles == 900
    assert resemblance(one, other) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(("size", "other_size"), [(20, 30), (100, 400), (2000, 3000)])
def test_the_estimate_is_as_good_as_200_permutations_at_any_length(size, other_size):
    def text(seed, shingles):
        return " ".join(f"w{seed}x{n}" for n in range(shingles + 4))

    estimates = [resemblance(text(seed, size), text(seed, other_size)) for seed in range(250)]
    truth = size / other_size
    assert np.mean(estimates) == pytest.approx(truth, abs=0.01)
    assert np.std(estimates) < 1.2 * (truth * (1 - truth) / 200) ** 0.5


def test_short_and_very_long_texts_work():
    assert (resemblance("Été chaud", "été CHAUD!"), resemblance("one two", "two one")) == (1, 0)
    assert fingerprint(" ".join(f"w{n}" for n in range(30_004))).shingles == pytest.approx(30_000, abs=2)


def test_every_process_agrees():
    code = "from webmine.content.fingerprints import fingerprint as f; print(f('a b c d e f'))"
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True) == f"{fingerprint('a b c d e f')}\n"
    )


def test_the_gist_ignores_dates_but_not_names_or_data():
    def same(one, other):
        return np.array_equal(gist(one), fingerprint_and_gist(other)[1])

    assert same("No events on Monday 3 May 2031", "No events on Friday 14 June 1999")
    assert not same("All about item17 and its uses", "All about item18 and its uses")
    assert not same(*(" ".join(map(str, range(start, start + 150))) for start in (0, 500)))
