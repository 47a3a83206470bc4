"""The `webmine` command. Each module of commands imports heavy libraries only inside its handlers."""

try:
    from webmine.cli.program import app, main
except KeyboardInterrupt:  # `main` is not there yet to catch it
    raise SystemExit(130) from None

__all__ = ["app", "main"]
