"""What the mining commands found, as text for people."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from webmine.mining.alerts import Alert
    from webmine.mining.classifying import Classification
    from webmine.mining.clustering import Group
    from webmine.mining.usage.summary import Usage

_BAR = 30
_DAYS_SHOWN = 30


def usage(found: "Usage", out: Path | None) -> str:
    dropped = sorted(found.dropped.items(), key=lambda pair: -pair[1])
    lines = [
        f"{found.lines:>12,}  lines",
        *(f"{-count:>12,}  {why.replace('_', ' ')}" for why, count in dropped if count),
        f"{found.views:>12,}  page views, in {found.visits:,} visits by {found.visitors:,} visitors",
        f"{found.ratings:>12,}  ratings of {found.items:,} pages, "
        + (f"written to {out}" if out else "which --out FILE would write"),
    ]
    if found.read_together:
        lines += ["", "Read together", "  visits  support  confidence    lift"]
    lines += [
        f"{it.visits:>8,} {it.support:>8.2%} {it.confidence:>11.0%} {it.lift:>7.1f}  {it.page} -> {it.also}"
        for it in found.read_together
    ]
    return "\n".join(lines)


def topics(groups: list["Group"]) -> str:
    return "\n".join(
        f"{it.topic:>3}. {', '.join(it.words)} ({it.size:,} {'page' if it.size == 1 else 'pages'})"
        + "".join(f"\n       {url}" for url in it.urls[:3])
        for it in groups
    )


def classification(found: "Classification") -> str:
    return "\n".join(
        [
            f"{found.model}: {found.accuracy:.1%} right on {found.labelled:,} labelled pages,"
            f" in {found.folds} folds. The commonest label alone gets {found.majority:.1%}.",
            "   given  precision  recall  predicted",
            *(
                f"{it.given:>8,} {it.precision:>10.0%} {it.recall:>7.0%} {it.predicted:>10,}  {it.label}"
                for it in found.labels
            ),
        ]
    )


def alerts(found: list["Alert"]) -> str:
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


def histories(found: list["Alert"]) -> str:
    lines = []
    for alert in found:
        lines.append(f"{alert.query}: {sum(day.mentions for day in alert.history):,} reported")
        days = alert.history[-_DAYS_SHOWN:]
        for day in days:
            bar = "#" * max(1, _BAR * day.mentions // max(_BAR, *(other.mentions for other in days)))
            sentiment = "" if day.sentiment is None else f"{day.sentiment:+.2f}"
            lines.append(f"  {day.date} {day.mentions:>7,} {sentiment:>6}  {bar}")
    return "\n".join(lines)
