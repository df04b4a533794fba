"""Which columns hold the texts, and which the labels."""

from collections.abc import Sequence

from glyphtf.corpus.grid import Grid, as_text, columns_of, is_numeric, quoted
from glyphtf.corpus.labels import are_flags
from glyphtf.corpus.request import USUAL_NAMES, Request, find_name, find_usual, fold
from glyphtf.errors import InputError
from glyphtf.limits import MAX_TEXT_BYTES

# In a file shorter than this, labels need not repeat.
FEW_ROWS = 20
# Labels repeat, so at most this share of a column of them is distinct.
_MOST_DISTINCT = 0.8


def choose_columns(grid: Grid, request: Request) -> tuple[list[int], list[int]]:
    """Return the columns of the text and of the labels: by option, by name, or else by content."""
    texts, labels = (
        [_given(grid, name, role) for name in request.given(role)] for role in ("text", "label")
    )
    if set(texts) & set(labels):
        raise _error(grid, "the text and the label cannot be the same column", "label")
    texts = texts or _usual(grid, "text", taken=labels)
    if request.labelled:
        labels = labels or _usual(grid, "label", taken=texts)
    if texts and (labels or not request.labelled):
        return texts, labels
    ignored = {"", *USUAL_NAMES["bookkeeping"]}
    free = {
        index: column
        for index, column in enumerate(columns_of(grid.sample()))
        if any(column) and index not in texts + labels
        if not (grid.names and fold(grid.names[index]) in ignored)
    }
    if not texts:
        texts = [_text_by_content(grid, free, request.labelled and not labels)]
        del free[texts[0]]
    return texts, (labels or _labels_by_content(grid, free)) if request.labelled else []


def _given(grid: Grid, name: str, role: str) -> int:
    if found := find_name(name, grid.names or []):
        if len(found) > 1:
            raise _error(grid, f"several columns are named {name!r}", role)
        return found[0]
    if not (name.isdecimal() and 1 <= int(name) <= len(next(iter(grid.rows.values())))):
        raise _error(grid, f"there is no column {name!r}", role)
    return int(name) - 1


def _usual(grid: Grid, role: str, taken: list[int]) -> list[int]:
    found = [index for index in find_usual(role, grid.names or []) if index not in taken]
    if len(found) > 1:
        raise _error(grid, f"several columns could hold the {role}", role)
    return found


def _text_by_content(grid: Grid, free: dict[int, Sequence[str]], needs_label: bool) -> int:
    varied = [index for index, column in free.items() if 2 * len(set(column)) > len(column)]
    found = [index for index in varied if not (is_numeric(free[index]) or are_flags(free[index]))]
    if len(free) == 1:
        found = list(free)
    elif len(free) == 2 and needs_label:
        # Labels are numbers, or repeat more, or are in Latin letters, or are shorter.
        ranks = {
            index: (not is_numeric(c), len(set(c)), not "".join(c).isascii(), len("".join(c)))
            for index, c in free.items()
        }
        found = [index for index in free if ranks[index] == max(ranks.values())]
    if len(found) != 1:
        roles = ["text", "label"] if needs_label else ["text"]
        raise _error(grid, "cannot tell which column holds the text", *roles)
    return found[0]


def _labels_by_content(grid: Grid, free: dict[int, Sequence[str]]) -> list[int]:
    flags = [index for index, column in free.items() if are_flags(set(column))]
    found = [
        index
        for index, column in free.items()
        if len(set(column)) <= _MOST_DISTINCT * len(column) or index in flags
    ]
    if len(free) == 1 and len(grid.rows) < FEW_ROWS and not grid.names:
        found = list(free)
    if not found:
        choose = "name their column with --label-column, " if free else ""
        raise InputError(
            f"{grid.path} has no labels that can be recognised; {_listing(grid)}. If it has some, "
            f"{choose}give the --separator before them, or add --labels-from-names if each file "
            "is named for its label."
        )
    if len(found) > 1 and not (grid.names and found == flags):
        raise _error(grid, "several columns could hold the label", "label")
    return found


def texts_of(grid: Grid, indexes: list[int]) -> list[str]:
    """Return each row's text: its cells in these columns, joined by a space."""
    columns = [grid.column(index) for index in indexes]
    for column in columns:
        if set(map(type, column)) != {str}:
            for number, cell in zip(grid.rows, column, strict=True):
                if isinstance(cell, list | dict):
                    advice = "Write it as one string, or choose another --text-column"
                    raise grid.error(number, f"the text is a list or an object. {advice}.")
            column[:] = map(as_text, column)
    texts = columns[0]
    if len(columns) > 1:
        texts = [" ".join(filter(None, cells)) for cells in zip(*columns, strict=True)]
    if 4 * max(map(len, texts), default=0) > MAX_TEXT_BYTES:
        for number, text in zip(grid.rows, texts, strict=True):
            if len(text.encode(errors="replace")) > MAX_TEXT_BYTES:
                limit = f"the limit of {MAX_TEXT_BYTES:,} bytes"
                raise grid.error(number, f"the text is over {limit}. Split it.")
    return texts


def describe(grid: Grid, texts: list[int], labels: list[int]) -> str:
    """One line on how the file was read."""
    layout = [
        f"{role} from {quoted(grid.names[i] for i in indexes)}"
        if grid.names
        else f"{role} from column {', '.join(str(i + 1) for i in indexes)}"
        for role, indexes in (("text", texts), ("labels", labels))
        if indexes
    ]
    form = grid.form + ("" if grid.names else ", no header")
    return "; ".join([form, ", ".join(layout), *grid.notes])


def _listing(grid: Grid) -> str:
    if grid.names:
        return f"its columns are {quoted(grid.names, 30)}"
    return f"it has no header and its columns start with {quoted(grid.sample()[0], 30)}"


def _error(grid: Grid, problem: str, *roles: str) -> InputError:
    options = " and ".join(f"--{role}-column" for role in roles)
    return InputError(
        f"{grid.path}: {problem}; {_listing(grid)}. Choose with {options}, by name or by number "
        "from 1; repeat an option for several."
    )
