"""`webmine alerts`."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from webmine.cli.options import Dir, Json, Set, crawled_folder
from webmine.cli.output import show, show_json, tell

if TYPE_CHECKING:
    from webmine.mining.alerts import Alert

app = typer.Typer()

_BAR = 30
_DAYS_SHOWN = 30


@app.command()
def alerts(
    add: Annotated[list[str] | None, typer.Option(metavar="QUERY", help="Save a search query.")] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="QUERY", help="Drop a saved query.")] = None,
    only_list: Annotated[
        bool, typer.Option("--list", help="Show the queries and their history only.")
    ] = False,
    as_json: Json = False,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Report each new or changed page that matches a saved query, once."""
    from webmine.mining.alerts import change_queries, checked

    folder = crawled_folder(directory, settings)
    change_queries(folder, add or [], remove or [])
    look = not (only_list or add or remove)
    with checked(folder, look=look) as found:
        if as_json:
            show_json({"alerts": list(map(asdict, found))})
        elif text := _news_text(found) if look else _history_text(found):
            show(text)
        sys.stdout.flush()  # what could not be shown must not count as reported
    if not found:
        tell("No query is saved. Save one with `webmine alerts --add QUERY`.")
    elif add:
        tell("Saved. `webmine alerts` reports the pages that match now, and later only what is new.")
    elif look and not any(alert.mentions for alert in found):
        tell("Nothing new.")


def _news_text(found: list["Alert"]) -> str:
    """Nothing when there is no news, so that cron sends no mail."""
    lines = []
    for alert in found:
        if alert.mentions:
            total = sum(day.mentions for day in alert.history)
            lines += [f"{alert.query}: {len(alert.mentions):,} new or changed, {total:,} in all", ""]
        for it in alert.mentions:
            tone = f", {it.tone} ({it.sentiment:+.2f})" if it.tone else ""
            lines += [f"  {it.title or it.url}", f"  {it.url}", f"  {it.kind} {it.at[:10]}{tone}"]
            lines += [f"  {' '.join(it.passage.split())}", ""]
    return "\n".join(lines).rstrip()


def _history_text(found: list["Alert"]) -> str:
    lines = []
    for alert in found:
        lines.append(f"{alert.query}: {sum(day.mentions for day in alert.history):,} reported")
        days = alert.history[-_DAYS_SHOWN:]
        for day in days:
            bar = "#" * max(1, _BAR * day.mentions // max(_BAR, *(other.mentions for other in days)))
            sentiment = "" if day.sentiment is None else f"{day.sentiment:+.2f}"
            lines.append(f"  {day.date} {day.mentions:>7,} {sentiment:>6}  {bar}")
    return "\n".join(lines)
