from tests.sites import page
from tests.worker.simulation import Simulation


def test_a_page_that_expires_leaves_on_its_date_though_its_bytes_are_the_same(tmp_path):
    html = page("Offer") + '<meta name=robots content="unavailable_after: 2027-02-01">'
    world = Simulation(tmp_path, {"a.example": {"/": html}.get})
    world.run()
    before = world.entry("http://a.example/").state
    world.now += 30 * 86400
    world.refresh_all()
    assert (before, world.entry("http://a.example/").cause) == ("fetched", "noindex")
