"""What `restore` returns."""

from typing import NamedTuple


class Change(NamedTuple):
    """`text[start:stop]`, in characters, was `typed` for `meant`, which is empty for a filler."""

    start: int
    stop: int
    typed: str
    meant: str
    probability: float


class Restored(NamedTuple):
    text: str
    changes: list[Change]

    @staticmethod
    def of(typed: str, changes: list[Change]) -> "Restored":
        """Make the changes, which are in order. A deletion joins a change right before it."""
        joined: list[Change] = []
        for change in changes:
            if joined and not change.meant and (last := joined[-1]).stop == change.start:
                probability = min(last.probability, change.probability)
                joined[-1] = Change(
                    last.start, change.stop, last.typed + change.typed, last.meant, probability
                )
            elif change.typed != change.meant:
                joined.append(change)
        pieces: list[str] = []
        done = 0
        for change in joined:
            pieces += typed[done : change.start], change.meant
            done = change.stop
        return Restored("".join([*pieces, typed[done:]]), joined)
