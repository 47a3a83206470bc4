from tests.crawls import Crawl
from tests.sites import tree


def test_a_second_folder_takes_no_page_from_a_fleet_unless_it_takes_over(fleet, web, tmp_path):
    first, second = web.host(tree(3)), web.host(tree(4, name="page too"))
    fleet(first).webmine("index")
    fleet(second)
    stray = Crawl(tmp_path / "stray", **fleet.settings)
    assert str(fleet.path) in stray.webmine("index", code=1).stderr
    fleet.webmine("index")
    assert fleet.search("intitle:page").total == 7

    assert "7 URLs" in stray.webmine("index", "--take-over").stderr
    stray().webmine("index")
    assert stray.search("intitle:page").total == 7
    assert str(stray.path) in fleet.webmine("index", code=1).stderr


def test_a_deleted_corpus_is_noticed_and_can_be_filled_again(crawl, web):
    site = web.host(tree(5))
    crawl(site).folder.corpus_file.unlink()
    assert "--take-over" in crawl(site, code=1).log
    crawl.webmine("index", "--take-over")
    assert crawl(site).states == {"indexed": 5}
    assert crawl.search("intitle:page").total == 5
