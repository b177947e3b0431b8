"""Which threads may edit a scene: those that run the frames of the apps that show it."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager


class ThreadGuard:
    """Guards one tree of nodes. An edit holds `lock` and calls `check`; whatever reads the columns holds `lock`.

    Handlers run without the lock, so one that waits for a worker cannot deadlock with it.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.sole_thread: int | None = None
        """The id of the thread that runs all of the tree's apps, if one does. Its edits may skip `check`."""
        self._runners: dict[weakref.ref[object], threading.Thread] = {}  # by app
        self._dispatcher: threading.Thread | None = None  # the thread whose handlers are running
        self._idle = threading.Condition(self.lock)

    def set_runner(self, app: object, thread: threading.Thread | None) -> None:
        """Say which thread runs an app that shows the tree; None if the app no longer shows it."""
        with self.lock:
            runners = {ref: runner for ref, runner in self._runners.items() if ref() not in (None, app)}
            self._runners = runners if thread is None else {**runners, weakref.ref(app): thread}
            threads = {runner.ident for runner in self._runners.values()}
            self.sole_thread = threads.pop() if len(threads) == 1 else None

    def is_unshared(self) -> bool:
        """Whether no other thread runs an app that shows the tree."""
        return not self._runners or self.sole_thread == threading.get_ident()

    def rival(self) -> threading.Thread | None:
        """The thread to which this one must leave edits, if there is one. A thread that has ended does not count."""
        if self.is_unshared():
            return None
        runners = [thread for app, thread in self._runners.items() if app() is not None]
        if threading.current_thread() in (*runners, self._dispatcher):
            return None
        return next((thread for thread in runners if thread in threading.enumerate() and thread.is_alive()), None)

    def refuse_stranger(self, edited: object) -> None:
        """Raise unless this thread may edit."""
        if rival := self.rival():
            raise RuntimeError(
                f"{edited!r} cannot be edited on thread {threading.current_thread().name!r}: it is shown by an app "
                f"that runs on thread {rival.name!r}. Send the edit there with observe_on(app.scheduler) or "
                "app.scheduler.schedule. To take the app over, call app.step() on this thread first."
            )

    def check(self, edited: object) -> None:
        """With `lock` held, raise unless this thread may edit. It may have to wait for another app's handlers."""
        while self._runners:
            self.refuse_stranger(edited)
            if self._is_idle():
                break
            self._idle.wait()

    @contextmanager
    def dispatching(self) -> Iterator[None]:
        """Run an app's handlers. Meanwhile, the handlers and edits of other apps' threads wait."""
        with self.lock:
            self._idle.wait_for(self._is_idle)
            outer, self._dispatcher = self._dispatcher, threading.current_thread()
        try:
            yield
        finally:
            with self.lock:
                self._dispatcher = outer
                self._idle.notify_all()

    def _is_idle(self) -> bool:
        return self._dispatcher is None or self._dispatcher is threading.current_thread()
