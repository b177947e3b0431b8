"""The gesture arena: members compete for one press, and the first to accept wins. It knows no gesture."""

from collections.abc import Callable, Collection, Iterable
from typing import Generic, TypeVar

M = TypeVar("M")


class Arena(Generic[M]):
    """Has at most one winner. Every other member is told once that it lost, and so is a winner that is cut short."""

    def __init__(self, members: Iterable[M], on_won: Callable[[M], None], on_lost: Callable[[M], None]) -> None:
        self.members = tuple(members)
        """Those that are still in, in the order in which they are asked."""
        self.winner: M | None = None
        self._on_won, self._on_lost = on_won, on_lost

    def accept(self, member: M, sharing: Collection[M] = ()) -> None:
        """Let a member win, unless one has. The others lose at once, except those it is `sharing` the press with."""
        if self.winner is None and member in self.members:
            self.winner = member
            self._remove([other for other in self.members if other is not member and other not in sharing])
            if member in self.members:
                self._on_won(member)

    def reject(self, member: M) -> None:
        if member in self.members:
            self._remove([member])

    def close(self) -> None:
        """The press has ended with a release, so whoever has not won has lost."""
        self._remove([member for member in self.members if member is not self.winner])
        self.members = ()

    def cancel(self, sparing: Collection[M] = ()) -> None:
        self._remove([member for member in self.members if member not in sparing])

    def _remove(self, losers: Collection[M]) -> None:
        # All leave before any is told, so that none can act on the press while hearing of its loss.
        self.members = tuple(member for member in self.members if member not in losers)
        for member in losers:
            self._on_lost(member)
