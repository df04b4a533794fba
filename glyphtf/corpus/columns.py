"""Which column holds the texts, and which the labels."""

from statistics import fmean

from glyphtf.corpus.grid import Grid, quoted
from glyphtf.corpus.header import is_numeric, sample_columns
from glyphtf.corpus.names import USUAL_NAMES, Request, fold
from glyphtf.errors import InputError

# In a file shorter than this, labels need not repeat.
FEW_ROWS = 20


def choose_columns(grid: Grid, request: Request) -> dict[str, int]:
    """Return the column for each role that is needed: by option, else by name, else by content."""
    asked = {role: _by_name(grid, request, role) for role in request.columns}
    chosen = {role: index for role, index in asked.items() if index is not None}
    if len(set(chosen.values())) < len(chosen):
        given = {role: i for role, i in chosen.items() if request.columns[role] is not None}
        if len(given) == len(chosen):
            raise _error(grid, "the text and the label cannot be the same column", "label")
        chosen = given
    if len(chosen) < len(asked):
        chosen = _by_content(grid, chosen, needs_label="label" in asked)
    return chosen


def column_name(grid: Grid, index: int) -> str:
    return quoted([grid.names[index]]) if grid.names else f"column {index + 1}"


def _by_name(grid: Grid, request: Request, role: str) -> int | None:
    found = request.matches(role, grid.names or [])
    if len(found) > 1:
        raise _error(grid, f"several columns could hold the {role}", role)
    if found:
        return found[0]
    if request.columns[role] is None:
        return None
    number = request.number(role)
    if number is None or not 1 <= number <= grid.cells.shape[1]:
        raise _error(grid, f"there is no column {request.columns[role]!r}", role)
    return number - 1


def _by_content(grid: Grid, chosen: dict[str, int], *, needs_label: bool) -> dict[str, int]:
    columns = sample_columns(grid.cells)
    rows = len(columns[0])
    distinct = [len(set(column)) for column in columns]
    free = [
        index
        for index, column in enumerate(columns)
        if any(column)
        and index not in chosen.values()
        and not (grid.names and fold(grid.names[index]) in {"", *USUAL_NAMES["id"]})
    ]
    if needs_label and not chosen and len(free) == 2:
        # Labels are numbers, or repeat more, or are in Latin letters, or are shorter.
        ranks = {
            index: (
                not is_numeric(columns[index]),
                distinct[index],
                not "".join(columns[index]).isascii(),
                fmean(map(len, columns[index])),
            )
            for index in free
        }
        if ranks[free[0]] == ranks[free[1]]:
            raise _error(grid, "either column could hold the text", "text", "label")
        chosen = {"text": max(free, key=ranks.__getitem__)}
    if "text" not in chosen:
        texts = [i for i in free if not is_numeric(columns[i]) and 2 * distinct[i] > rows]
        texts = free if len(free) == 1 else texts
        if len(texts) != 1:
            missing = ["text", "label"] if needs_label and not chosen else ["text"]
            raise _error(grid, "cannot tell which column holds the text", *missing)
        chosen = {**chosen, "text": texts[0]}
    if needs_label and "label" not in chosen:
        free = [index for index in free if index != chosen["text"]]
        labels = [index for index in free if distinct[index] <= 0.8 * rows]
        if len(free) == 1 and rows < FEW_ROWS and not grid.names:
            labels = free
        if not labels:
            raise InputError(
                f"{grid.path} has no labels that can be recognised; {_listing(grid)}. Add a "
                "column of labels, or choose one with --label-column."
            )
        if len(labels) > 1:
            raise _error(grid, "several columns could hold the label", "label")
        chosen = {**chosen, "label": labels[0]}
    return chosen


def _listing(grid: Grid) -> str:
    if grid.names:
        return f"its columns are {quoted(grid.names, 30)}"
    return f"it has no header and its columns start with {quoted(grid.cells.iloc[0], 30)}"


def _error(grid: Grid, problem: str, *roles: str) -> InputError:
    options = " and ".join(f"--{role}-column" for role in roles)
    return InputError(
        f"{grid.path}: {problem}; {_listing(grid)}. Choose with {options}, by name or by number "
        "from 1."
    )
