"""A file's cells as text, with its header found and every row traceable to a line."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import polars as pl

ROW = "\0row"  # the column of row numbers; no header can hold this name
HEADER_WITHIN = 50
OVERLONG = "it has more cells than the other rows. Put quotes around a cell that holds the separator"
_NUMBER = re.compile(r"[-+]?\d[\d.,:/T Z+-]*")


@dataclass(frozen=True)
class Table:
    """`cells` holds trimmed text, null where blank, and ROW."""

    name: str
    format: str
    cells: pl.DataFrame
    has_header: bool
    place: Callable[[int], str]  # from a ROW to "line 7"
    empty_rows: int = 0
    title_rows: int = 0
    overlong: list[int] = field(default_factory=list)  # the ROWs that have more cells than the header

    @property
    def columns(self) -> list[str]:
        return [column for column in self.cells.columns if column != ROW]

    @property
    def by_key(self) -> dict[str, str]:
        return {key(column): column for column in self.columns}

    def at(self, row: int) -> str:
        return f"{self.name}, {self.place(row)}"


def key(column: str) -> str:
    """A column's name without its spelling: "User-ID", "user_id:token" and "userId" are all "userid"."""
    return re.sub(r"[\W_]", "", re.sub(r":(token|float)\w*$|\(.*\)$", "", column.strip()).lower())


def is_number(cell: str | None) -> bool:
    """Whether a cell looks like a number or a date, and so not like a column's name."""
    return cell is not None and _NUMBER.fullmatch(cell) is not None


def from_records(name: str, format: str, frame: pl.DataFrame, unit: str = "row") -> Table:
    """A table from a format that names its columns itself."""
    texts = [_as_text(frame[column]) for column, kind in frame.schema.items() if _is_flat(kind)]
    cells, empty = _tidy(pl.DataFrame(texts))
    return Table(name, format, cells, True, lambda row: f"{unit} {row + 1}", empty)


def from_grid(
    name: str, format: str, grid: pl.DataFrame, known: frozenset[str], place: Callable[[int], str]
) -> Table:
    """A table from bare rows, which may start with a title and may lack a header. `known` are usual names."""
    cells, empty = _tidy(grid)
    top = cells.drop(ROW).head(HEADER_WITHIN + 200).rows()
    start, has_header = _find_start(top, known)
    columns = [column for column in cells.columns if column != ROW]
    widths = [max(place for place, cell in enumerate(row) if cell) + 1 for row in top[start:]] or [0]
    width = widths[0] if has_header else max(set(widths), key=widths.count)
    names = _unique(top[start][:width] if has_header else [None] * width)
    cells = cells.slice(start + has_header)
    overlong = []
    if width < len(columns):
        overlong = cells.filter(pl.any_horizontal(pl.col(columns[width:]).is_not_null()))[ROW].to_list()
    cells = cells.select(ROW, *(pl.col(old).alias(new) for old, new in zip(columns, names, strict=False)))
    return Table(name, format, cells, has_header, place, empty, start, overlong)


def _find_start(rows: list[tuple[str | None, ...]], known: frozenset[str]) -> tuple[int, bool]:
    """The first row of the table proper, and whether it is a header."""
    filled = [[cell for cell in row if cell] for row in rows]
    if not filled:
        return 0, False
    counts = [len(cells) for cells in filled]
    usual = sorted(counts)[len(counts) // 2]
    named = [sum(key(cell) in known for cell in cells) for cells in filled[:HEADER_WITHIN]]
    first = next(
        (
            number
            for number, cells in enumerate(filled)
            if len(cells) >= usual or sum(map(is_number, cells)) > 1
        ),
        0,
    )
    # A header with usual names is trusted even below a title as wide as the table.
    for number, count in enumerate(named):
        if count >= 2 and counts[number] >= usual and count * 2 >= min(counts[number], 4):
            if not any(sum(map(is_number, cells)) > 1 for cells in filled[:number]):
                return number, True
            break
    row, below = rows[first], rows[first + 1 : first + 50]
    if first < len(named) and key(filled[first][0]) in known:
        return first, True
    for place, cell in enumerate(row):
        column = [other[place] for other in below if other[place]]
        if cell and not is_number(cell) and column and all(map(is_number, column)):
            return first, True
    # A matrix may leave its corner blank, and number its items.
    return first, row[0] is None and bool(below) and all(other[0] for other in below)


def _tidy(frame: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """Trims the cells, numbers the rows, and drops empty rows and unnamed empty columns on the left."""
    if not frame.width:
        return pl.DataFrame(schema={ROW: pl.UInt32}), 0
    trimmed = pl.all().str.strip_chars()
    frame = frame.select(pl.when(trimmed != "").then(trimmed).name.keep())
    while frame.width > 1 and frame.columns[0].startswith("column_") and frame[:, 0].is_null().all():
        frame = frame.drop(frame.columns[0])
    cells = frame.with_row_index(ROW).filter(pl.any_horizontal(pl.exclude(ROW).is_not_null()))
    return cells, frame.height - cells.height


def _unique(names: tuple[str | None, ...] | list[None]) -> list[str]:
    unique: dict[str, None] = {}
    for number, given in enumerate(names, 1):
        # Polars reads "*" and "^...$" as patterns.
        name = (given or f"column {number}").lstrip("^*") or f"column {number}"
        unique[f"{name} ({number})" if name in unique else name] = None
    return list(unique)


def _is_flat(kind: pl.DataType) -> bool:
    return not (kind.inner if isinstance(kind, pl.List) else kind).is_nested() and kind != pl.Binary


def _as_text(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.List):
        return column.cast(pl.List(pl.String)).list.join("|")
    if column.dtype.is_float():  # whole numbers become floats wherever a column has a gap
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)
