"""Lines of an access log."""

from datetime import UTC, datetime

BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
START = 1_700_000_000


def hit(path, who=1, at=0, status=200, agent=BROWSER, referrer="-", method="GET"):
    time = datetime.fromtimestamp(START + at, UTC).strftime("%d/%b/%Y:%H:%M:%S +0000")
    return f'192.0.2.{who} - - [{time}] "{method} {path} HTTP/1.1" {status} 512 "{referrer}" "{agent}"'


def written(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return path
