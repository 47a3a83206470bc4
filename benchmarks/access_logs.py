"""Made-up access logs of any length: Zipf's law over 100,000 pages, and visits of a few pages each."""

from pathlib import Path

import numpy as np
import polars as pl

PAGES = 100_000
_BATCH = 250_000
_BROWSER = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0 Safari/537.36"
_ROBOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
_COMBINED = '{} - - [{}] "{}" {} 5120 "{}" "{}"'


def write_log(path: Path, lines: int, *, views: float, as_json: bool = False) -> Path:
    """`views` is the share of lines that are a person's view of a page; the rest are assets and robots."""
    dice = np.random.default_rng(0)
    with path.open("wb") as out:
        for start in range(0, lines, _BATCH):
            requests = _requests(dice, start, min(_BATCH, lines - start), views)
            if as_json:
                requests.write_ndjson(out)
            else:
                text = requests.select(pl.format(_COMBINED, *requests.columns))
                text.write_csv(out, include_header=False, quote_style="never")
    return path


def _requests(dice: np.random.Generator, start: int, count: int, views: float) -> pl.DataFrame:
    visit = np.cumsum(dice.random(count) < 0.2 * views)
    who, page, kind = pl.col("who"), pl.col("page"), pl.col("kind")
    drawn = pl.DataFrame(
        {
            "who": dice.integers(0, 2_000_000, count + 1)[visit],
            "page": (PAGES ** dice.random(count)).astype(int),
            "kind": dice.random(count),
            "at": 1_700_000_000 + (start + np.arange(count)) // 4 + dice.integers(0, 60, count),
        }
    )
    is_robot = kind > 1 - (1 - views) / 3
    path = (
        pl.when((kind < views) | is_robot)
        .then(pl.format("/articles/{}/page-{}.html", page % 50, page))
        .otherwise(pl.format("/static/image-{}.png", page))
    )
    return drawn.select(
        remote_addr=pl.format("10.{}.{}.{}", who // 65536, who // 256 % 256, who % 256),
        time_local=pl.from_epoch("at").dt.strftime("%d/%b/%Y:%H:%M:%S +0000"),
        request=pl.format("GET {} HTTP/1.1", path),
        status=200,
        http_referer=pl.format("https://example.com{}", path.shift(fill_value="/")),
        http_user_agent=pl.when(is_robot).then(pl.lit(_ROBOT)).otherwise(pl.format(_BROWSER, who % 2000)),
    )
