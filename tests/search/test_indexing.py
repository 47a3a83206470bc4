import gc
import multiprocessing
import os
import random
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.search.sites import Site, filler, html, link
from webmine.corpus import Corpus
from webmine.errors import StorageError
from webmine.folder import Folder
from webmine.search import indexing
from webmine.search.indexing import update_index
from webmine.search.schema import PAGES
from webmine.search.segments import merging

WORDS = [
    "run",
    "running",
    "runs",
    "heron",
    "grey",
    "marsh",
    "snake_case",
    "getId",
    "haus",
    "häuser",
    "the",
    "東京",
]
QUERIES = [
    *WORDS,
    "grey heron",
    '"the marsh"',
    "run* -grey",
    "inanchor:heron",
    "heron zebra",
    "site:b.test run",
]


def files(site, pattern="*"):
    return {path.name: path.stat().st_mtime_ns for path in site.folder.index_dir.glob(pattern)}


def answers(site):
    results = [site.search(query, limit=50, facets=True) for query in QUERIES]
    return [
        (each.total, each.sites, [(hit.url, round(hit.score, 3)) for hit in each.hits]) for each in results
    ]


def change_at_random(site, chance):
    paths = [f"http://{host}.test/{number}" for host in "ab" for number in range(8)]
    path, final, kind = chance.choice(paths), chance.choice([None, None, False, False, True]), chance.random()

    def words(count):
        return " ".join(chance.choices(WORDS, k=count))

    if kind < 0.12:
        site.end(path, final=final)
    elif kind < 0.24:
        site.end(path, "redirected", final, redirect_to=chance.choice(paths))
    elif kind < 0.55:  # exact and near copies, which may make one site a mirror
        site.put({path: html(f"heron {filler(path[-1], 150)} {words(chance.randint(0, 1))}", "Copy")}, final)
    else:
        body = f"<h2>{words(2)}</h2><p>{words(30)}</p>" + "".join(
            link(chance.choice(paths), words(2)) for _ in "abc"
        )
        site.put({path: html(body, words(2), lang=chance.choice(["", "de"]))}, final)


@pytest.mark.parametrize("seed", range(4))
def test_an_index_built_step_by_step_ranks_as_a_rebuilt_one(site, monkeypatch, seed):
    monkeypatch.setattr(merging, "_PIECE", 100)
    chance = random.Random(seed)
    for _ in range(70):
        change_at_random(site, chance)
    update_index(site.corpus, final=True)
    stepwise = answers(site)
    shutil.rmtree(site.folder.index_dir)
    update_index(site.corpus, final=True)
    assert stepwise == answers(site)
    assert sum(total for total, _, _ in stepwise) > 20


def test_segments_are_merged_as_they_pile_up(site):
    for number in range(20):
        site.put({f"/{number}": f"heron {filler(number)}"}, final=False)
    assert len(files(site, "MAIN_*.trm")) < merging.FAN_IN
    assert site.search("heron").total == 20


def test_pages_are_indexed_in_bounded_batches_with_progress(site, monkeypatch):
    monkeypatch.setattr(indexing, "BATCH_SIZE", 1000)
    site.put({f"/{number}": filler(number, 60) for number in range(6)}, final=None)
    steps = []
    update_index(site.corpus, final=True, progress=lambda *step: steps.append(step))
    assert steps == [(2, 6), (4, 6), (6, 6)]


def test_a_merge_is_limited_by_its_distinct_terms_as_well_as_by_its_words(site, monkeypatch):
    monkeypatch.setattr(merging, "_FULL", 4000)
    for number in range(merging.FAN_IN):
        site.put({f"/{number}": filler(number, 600)}, final=False)
    assert len(files(site, "MAIN_*.trm")) == merging.FAN_IN


def test_nothing_is_written_when_nothing_changed(site):
    site.put({"/a": link("/b", "heron"), "/b": "marsh"})
    before = files(site), site.corpus.db.total_changes
    update_index(site.corpus, final=True)
    assert (files(site), site.corpus.db.total_changes) == before


def test_a_late_link_reaches_its_target_without_rewriting_it(site):
    before = files(site.put({"/b": "marsh"}), "MAIN_*")
    site.put({"/a": link("/b", "heron")})
    assert site.find("inanchor:heron") == ["/b"]
    assert before.items() <= files(site).items()
    assert site.put({"/a": "no more links"}).find("heron") == []


def test_a_page_that_has_left_the_corpus_is_not_shown_even_before_the_index_knows(site):
    site.put({"/a": "heron"}).end("/a", "excluded", final=None, cause="noindex")
    assert (site.search("heron").total, site.find("heron")) == (0, [])


def test_a_forgotten_page_leaves_no_word_in_the_index_files(site):
    site.put(
        {
            "/secret": link("/1", "zeppelin"),
            **{f"/{n}": link(f"/{n + 1}", "next") + filler(n) for n in range(9)},
        }
    )
    site.end("/secret", "excluded", cause="forgotten")
    assert not any(b"zeppelin" in path.read_bytes() for path in site.folder.index_dir.iterdir())
    assert site.search("inanchor:next").total == 8


@pytest.mark.parametrize("harm", ["delete", "empty", "scramble"])
def test_damage_to_any_file_is_repaired_from_the_corpus(site, harm):
    site.put({"/a": link("/b", "grey heron"), "/b": "the marsh"})
    expected = answers(site)
    for pattern in ("*.toc", "*.trm", "*.pst", "*.npy", "*.col", "*.json", "*.f4"):
        path = random.Random(harm).choice(sorted(site.folder.index_dir.glob(pattern)))
        size = path.stat().st_size
        path.unlink()
        if harm != "delete":
            path.write_bytes(random.Random(0).randbytes(size) if harm == "scramble" else b"")
        update_index(site.corpus, final=True)
        assert answers(site) == expected, path.name


@pytest.mark.parametrize("pattern", ["*.toc", "*.trm", "*.pst", "*.npy", "format.json"])
def test_searching_a_damaged_index_says_how_to_repair_it(site, pattern):
    site.put({"/a": "heron"})
    for path in site.folder.index_dir.glob(pattern):
        path.write_bytes(random.Random(0).randbytes(path.stat().st_size))
    with pytest.raises(StorageError, match="webmine index"):
        site.search("heron")


def test_an_index_restored_from_a_backup_catches_up(site, tmp_path):
    shutil.copytree(site.put({"/a": "heron one"}).folder.index_dir, tmp_path / "backup")
    shutil.rmtree(site.put({"/b": "heron two"}).folder.index_dir)
    shutil.copytree(tmp_path / "backup", site.folder.index_dir)
    update_index(site.corpus, final=True)
    assert site.matches("heron") == {"/a", "/b"}


def index_until_killed(folder, calls):
    """Die by SIGKILL at the given call that could change a file."""

    def count(frame, event, function):
        nonlocal calls
        if event == "c_call" and function.__name__ in (
            "rename",
            "replace",
            "remove",
            "unlink",
            "execute",
            "open",
        ):
            calls -= 1
            if not calls:
                os.kill(os.getpid(), signal.SIGKILL)

    with Corpus(folder) as corpus:
        sys.setprofile(count)
        update_index(corpus, final=True)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_indexer_may_be_killed_at_any_moment(tmp_path):
    with Site(tmp_path / "start") as site:
        for number in range(7):
            site.put({f"/{number}": link(f"/{number + 1}", "grey heron") + filler(number)})
        site.put({"/1": "the marsh", "/7": link("/0", "running")}, None).end(
            "/2", "excluded", None, cause="forgotten"
        )
    with Site(shutil.copytree(tmp_path / "start", tmp_path / "whole")) as site:
        expected = answers(site.take([]))
    for calls in range(1, 10_000, 23):
        path = shutil.copytree(tmp_path / "start", tmp_path / str(calls))
        indexer = multiprocessing.get_context("fork").Process(
            target=index_until_killed, args=(Folder(path), calls)
        )
        indexer.start()
        indexer.join()
        with Site(path) as site:
            assert site.search("heron").total
            assert answers(site.take([])) == expected, calls
        if indexer.exitcode != -signal.SIGKILL:
            break
    assert indexer.exitcode == 0 and calls > 50


def test_threads_see_a_whole_index_while_it_is_updated_and_rebuilt(site):
    def version(number):
        return {f"/{page}": f"heron v{number} {filler(page)}" for page in range(5)}

    def watch():
        totals = {site.search("heron").total}
        while not done:
            totals.add(site.search("heron").total)
        return totals

    done = False
    site.put(version(0))
    with ThreadPoolExecutor(2) as pool:
        watchers = [pool.submit(watch) for _ in range(2)]
        try:
            for number in range(1, 5):
                update_index(site.put(version(number)).corpus, final=True, rebuild=True)
        finally:
            done = True
    assert [watcher.result() for watcher in watchers] == [{5}, {5}]
    assert site.search("v4").total == 5


def test_a_reader_tries_again_when_a_commit_removes_the_old_table_under_it(site, monkeypatch):
    read = Path.read_bytes

    def read_too_late(path):
        if path == old:
            path.unlink()
        return read(path)

    for number in range(8):  # the folder may list either table first
        site.put({"/a": f"heron v{number}"})
        (table,) = site.corpus.folder.index_dir.glob(f"_{PAGES}_*.toc")
        old = Path(shutil.copy(table, table.with_name(f"_{PAGES}_0.toc")))
        with monkeypatch.context() as patch:
            patch.setattr(Path, "read_bytes", read_too_late)
            assert (site.search(f"v{number}").total, old.exists()) == (1, False)


def test_a_folder_without_pages_is_indexed_and_searched(site):
    assert site.search("heron site:a.test", facets=True).total == 0
    assert site.take([]).search("heron* OR related:a.test", facets=True).total == 0
    assert site.searcher.complete("h") == []


def test_a_searcher_lets_go_of_the_files_of_old_commits(site):
    gc.disable()
    try:
        counts = []
        for number in range(6):
            site.put({"/a": f"heron {number}"}).search("heron her* related:a.test/a")
            counts.append(len(list(Path("/dev/fd").iterdir())))
    finally:
        gc.enable()
    assert counts[-1] <= counts[1]
