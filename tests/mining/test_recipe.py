import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

from tests.crawls import ROOT
from tests.mining.logs import hit, written
from tests.mining.subjects import SUBJECTS
from tests.sites import page

CODE = r' <pre>print("a, \"b\"", "c")</pre>'


def test_the_recipe_in_the_docs_recommends_a_readers_subject_and_a_page_that_nobody_has_read(web, tmp_path):
    dice = random.Random(0)
    shelves = {subject: [f"/{subject}/{number}" for number in range(8)] for subject in SUBJECTS}
    pages = {
        path: page(path, text=" ".join(dice.choices(SUBJECTS[subject].split(), k=60)) + CODE)
        for subject, paths in shelves.items()
        for path in [*paths, f"/{subject}/today"]
    }
    site = web.host(pages | {"/": page("Home", *pages)})
    readers = {who: dice.sample(shelves[subject], 5) for who, subject in enumerate([*SUBJECTS] * 20)}
    written(tmp_path / "access.log", [hit(path, who) for who, paths in readers.items() for path in paths])
    written(tmp_path / "access.log.1", [hit(paths[0], who, -86400) for who, paths in readers.items()])

    recipe = re.search(r"```sh\n(.*?)```", (ROOT / "docs/usage.md").read_text(), re.DOTALL)[1].splitlines()
    assert len(recipe) == 4
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for command in [f"webmine crawl {site.url()} --pace owner", *recipe]:
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr

    subject_of = {
        row.split(",")[0]: row.split("/")[3] for row in (tmp_path / "ratings.csv").read_text().split()[1:]
    }
    lists = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(lists) == len(readers)
    for advice in lists:
        own = site.url(f"/{subject_of[advice['user']]}/")
        urls = [it["item"] for it in advice["items"]]
        assert all(url.startswith(own) for url in urls[:3]) and f"{own}today" in urls
