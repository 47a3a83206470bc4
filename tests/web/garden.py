"""Three small sites with one of everything that the pages show, crawled and then refreshed."""

import html
from dataclasses import dataclass

from tests.crawls import Crawl
from tests.sites import Reply, Site, page, prose, redirect

HOSTILE = "</title></bdi>'\"><script>window.ran=1</script><img src=x onerror=window.ran=1>"
BEDS = 25


@dataclass
class Garden:
    crawl: Crawl
    home: Site
    shed: Site
    mirror: Site
    outside: Site


def grow(web, crawl):
    outside = web.host({"/": page("Outside")})
    shed_pages = {"/": page("Shed", "/rake", "/hoe", "/spade")}
    shed_pages |= {f"/{it}": page(it, text=f"compost {prose(it)}") for it in ("rake", "hoe", "spade")}
    shed, mirror = web.host(shed_pages), web.host(shed_pages)
    home = web.host(_pages())
    linked = [path for path in home.pages if path not in ("/", "/robots.txt", "/lonely", "/hop/2", "/lost")]
    links = [*linked, "/nowhere", "/private", outside.url()]
    home.pages["/"] = page("Garden", *links) + '<p>Read <a href="/roses">all about thorns</a> today.</p>'
    listed = "".join(f"<url><loc>{home.url(path)}</loc></url>" for path in ("/lonely", "/roses"))
    home.pages["/sitemap.xml"] = Reply(f"<urlset>{listed}</urlset>", type="application/xml")
    crawl(home, shed, mirror)
    for month in ("June", "July"):
        home.pages["/diary"] = _diary(month)
        crawl.refresh()
    return Garden(crawl, home, shed, mirror, outside)


def _diary(month):
    return f"<title>Diary</title><p>{prose('diary')}</p><p>Sow in {month}.</p>"


def _pages():
    hostile, roses = html.escape(HOSTILE), f"Roses need pruning. {prose('roses', 400)}"
    old = {"Last-Modified": "Sat, 01 Jun 2019 12:00:00 GMT"}
    beds = {
        f"/bed/{n}": page(f"Bed {n}", "/roses", text=f"Spread compost here. {prose(n)}") for n in range(BEDS)
    }
    return beds | {
        "/robots.txt": Reply("User-agent: *\nDisallow: /private\n", type="text/plain"),
        "/roses": page("Roses", text=roses),
        "/roses/again": page("Roses", text=roses),
        "/roses/printed": page("Roses, to print", text=f"{roses} Printed."),
        "/climbers": page(
            "Climbers", text=f"Climbing roses need pruning. {prose('roses', 30)} {prose('up')}"
        ),
        "/notes.txt": Reply(f"Notes on compost\n{prose('notes')}", type="text/plain"),
        "/almanac": Reply(page("Almanac", text=f"compost {prose('almanac')}"), headers=old),
        "/diary": _diary("May"),
        "/secret": '<meta name="robots" content="noarchive">' + page("Secret", text="Mulch with zirconium."),
        "/hostile": f'<title>{hostile}</title><h1>{hostile}</h1><p>hemlock <a href="/bad">{hostile}</a>',
        "/hostile/twin": f"<title>{hostile}</title><p>{prose('twin')}</p><script>window.ran=1</script>",
        "/untitled": f"<h1>A heading is no title</h1><p>{prose('untitled')}</p>",
        "/headed": f"<title>Same</title><h1>Same</h1><p>{prose('headed')}</p>",
        "/hop/1": redirect("/hop/2", 301),
        "/hop/2": redirect("/roses"),
        "/moved": redirect("/lost"),
        "/lost": Reply("Gone", 410),
        "/lonely": page("Lonely"),
        "/cal": lambda request: page(
            "Calendar", f"/cal?m={int(request.query.get('m', 0)) + 1}", text="Nothing on"
        ),
    }
