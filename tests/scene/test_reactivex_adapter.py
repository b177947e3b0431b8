"""What pickframe assumes of reactivex beyond its documentation. A failure here means that the adapter needs an edit."""

import pytest
import reactivex as rx
from reactivex import operators as ops
from reactivex.scheduler import HistoricalScheduler

from pickframe.scene.reactivex_adapter import IMMEDIATE_MODULES, TIMED_MODULES, close_if_empty, mailbox_of, name_of


class Spy(HistoricalScheduler):
    """Keeps the actions that have no delay, and runs none of them."""

    def __init__(self):
        super().__init__()
        self.actions = []

    def schedule(self, action, state=None):
        self.actions.append(action)
        return super().schedule(action, state)


@pytest.mark.parametrize(
    ("make", "modules"),
    [
        (rx.empty, IMMEDIATE_MODULES),
        (lambda: rx.throw(ValueError()), IMMEDIATE_MODULES),
        (lambda: rx.never().pipe(ops.expand(rx.of)), IMMEDIATE_MODULES),
        (lambda: rx.timer(0), TIMED_MODULES),
    ],
    ids=["empty", "throw", "expand", "timer"],
)
def test_the_actions_that_rx_does_not_queue_are_in_the_modules_named(make, modules):
    make().subscribe(scheduler=(spy := Spy()))
    assert spy.actions[0].__module__ in modules
    assert mailbox_of(spy.actions[0]) is None


def test_observe_on_has_a_mailbox_that_can_be_named_closed_and_used_again():
    source, spy, heard = rx.Subject(), Spy(), []

    def hear(value):
        heard.append(value)

    source.pipe(ops.observe_on(spy)).subscribe(hear)
    source.on_next(1)
    (action,) = spy.actions
    assert name_of(action) == hear.__qualname__
    assert not close_if_empty(mailbox_of(action))
    action(spy, None)
    assert (heard, spy.actions) == ([1], [action] * 2), "it delivers one value, and schedules itself again"
    assert close_if_empty(mailbox_of(action))
    source.on_next(2)
    assert spy.actions == [action] * 3
