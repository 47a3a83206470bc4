"""`make demo`: crawl the sample site, search it, and train a recommender on the sample ratings."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from demo.sample_site import sample_site

DATA = Path(sys.argv[1] if sys.argv[1:] else "demo-data")
NEXT = f"""
What to try next, after `source .venv/bin/activate`:

  webmine serve --dir {DATA}/crawl      the search page, dashboard and site report
  webmine crawl https://your.site/         a site of your own; add --pace owner if it is yours
  recommender train your-ratings.csv --out your.model
"""


def run(*command: object) -> None:
    words = [str(word) for word in command]
    print(f"\n$ {shlex.join(words)}", flush=True)
    subprocess.run([sys.executable, "-m", *words], check=True)


def main() -> None:
    crawl, model = DATA / "crawl", DATA / "films.model"
    shutil.rmtree(crawl, ignore_errors=True)  # the site's port is new each time
    with sample_site() as url:
        run("webmine", "crawl", url, "--pace", "owner", "--dir", crawl)
    run("webmine", "search", "wild yeast", "--limit", 3, "--dir", crawl)
    run("webmine", "why", f"{url}print/country-loaf.html", "--dir", crawl)
    run("recommender", "train", "demo/ratings.csv", "--items", "demo/films.csv", "--out", model)
    run("recommender", "recommend", model, "--user", 1, "-n", 5)
    print(NEXT)


if __name__ == "__main__":
    main()
