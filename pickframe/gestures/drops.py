"""Drag and drop: `DropTarget`, the search for the target under each dragged node, and the drop events."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from pickframe.events.cascade import Cascade, deliver
from pickframe.events.emitter import Emitter
from pickframe.events.paths import Link, Path, path_of
from pickframe.picking.pick_point import Accept, PickPoint, PickPoints, all_but
from pickframe.scene import Hit, Node
from pickframe.scene.behavior import Behavior
from pickframe.scene.core.ancestry import is_hidden, lineage
from pickframe.scene.events import DropEvent, EventType, PointerEvent
from pickframe.scene.systems.placement import is_pinned
from pickframe.scene.viewports import Viewport, Views
from pickframe_common.fields import Field, optional
from pickframe_common.types import Vec2

from .gesture import Gesture
from .recognizer import Contact, Recognizer, contest_of, scrollers_on


def _function(field: str, value: Any) -> Callable[[Node], object]:
    if not callable(value):
        raise TypeError(f"{field} must be a function of the dragged node, or None, not {value!r}")
    function: Callable[[Node], object] = value
    return function


class DropTarget(Behavior):
    """Gives its node `drop_enter`, `drop_leave` and `drop`, for what is dragged over it or over anything below it.

    `accepts` is a function of the dragged node, and None accepts all. It is asked in each frame of a drag over the
    node, and again at the release. What it refuses goes to the next target up the tree. On a scene, a target also
    takes drops on the background.
    """

    accepts = Field[Callable[[Node], object] | None](None, optional(_function))

    def __init__(self, accepts: Callable[[Node], object] | None = None, **fields: Any) -> None:
        super().__init__(accepts=accepts, **fields)


class Scrolling(NamedTuple):
    """A list that has been scrolling beneath a drag, or waiting to, between two times."""

    scroller: Recognizer
    view: Viewport
    since: float
    until: float


@dataclass(slots=True, eq=False)
class Carry:
    """One dragged node or instance, and what the last pick found beneath it."""

    dragged: Link
    moved: Link
    """The same, or an ancestor that the drag moves in its place, such as the character of a skin."""
    gesture: Gesture
    view: Viewport
    """The view of the target that it last entered."""
    over: Path = ()
    """The path of the target that has had `drop_enter`, and not yet its leave or drop."""
    hit: Hit | None = None
    seen_in: Viewport | None = None
    seen_at: Vec2 | None = None
    version: object = None
    """The version of the views' hits at the last pick."""
    scrolling: Scrolling | None = None

    @property
    def position(self) -> Vec2:
        """The gesture's centre, which stays put when two fingers lift in turn. It is a sum, so it needs rounding."""
        x, y = self.gesture.center
        return round(x, 6), round(y, 6)


class Drops:
    """One app's dragged things. One pick at the end of an update serves all of them."""

    def __init__(self, views: Views, emitter: Emitter, targets: Collection[Node], pick: PickPoints) -> None:
        """`targets` are the shown nodes that have a `DropTarget`, kept up to date by the caller."""
        self.carries: dict[Gesture, Carry] = {}
        self._views, self._emitter, self._targets, self._pick = views, emitter, targets, pick
        self._picked: set[Carry] = set()  # in this update

    def begin(self, dragged: Link, gesture: Gesture) -> None:
        contact = gesture.latest
        node = contact.recognizer.dragged_node(contact)
        moved = Link(node, None) if node and node in lineage(dragged.node)[1:] else dragged
        self.carries[gesture] = Carry(dragged, moved, gesture, contest_of(contact).view)

    def end(self, gesture: Gesture, time: float, cancelled: bool) -> Node | None:
        """Drop what a gesture drags, if anything takes it, and return that target's node."""
        if (carry := self.carries.get(gesture)) is None:
            return None
        try:
            if not cancelled:
                # Fingers that lift in one frame share a pick, though the first one's drop may change the scene.
                is_known = carry in self._picked and carry.seen_at == carry.position
                if self._has_targets() and not ((is_known and self._under(carry)) or self._is_current(carry)):
                    self._pick_under(list(self.carries.values()))
                self._follow(carry, time)
        finally:
            del self.carries[gesture]
            self._picked.discard(carry)
        if not carry.over:
            return None
        target = carry.over[0]
        drops = not cancelled and self._target_of(carry) == target  # the enter's subscribers may have changed that
        self._close(EventType.DROP if drops else EventType.DROP_LEAVE, carry, time)
        return target.node if drops else None

    def follow(self, now: float, errors: list[BaseException]) -> None:
        """At the end of an update, when all else has moved, scroll the lists, and send the enters and leaves."""
        self._pick_stale(errors)
        for carry in list(self.carries.values()):
            with Cascade(errors):
                deliver(lambda each: self._scroll_under(each, now), carry)
        if any(carry.scrolling for carry in self.carries.values()):
            self._pick_stale(errors)
        for carry in list(self.carries.values()):
            with Cascade(errors):
                self._follow(carry, now)
        self._picked.clear()

    def wheel(self, contacts: Collection[Contact], event: PointerEvent) -> bool:
        """Give the wheel to the lists under the node that one of these contacts drags. Says whether there are any."""
        carry = next((each for each in self.carries.values() if each.gesture.latest in contacts), None)
        if carry is None:
            return False
        if not self._is_current(carry):
            self._pick_under([carry])
        beneath = (scroller for node, _ in self._under(carry) for scroller in scrollers_on(node))
        scrollers = [scroller for scroller in beneath if event.device in scroller.devices]
        for scroller in scrollers:
            if scroller.wheel(replace(event, hit=carry.hit, view=carry.seen_in or event.view)):
                _keep_in_hand(carry, scroller)
                break
        return bool(scrollers)

    def needs_update(self) -> bool:
        """Whether a list is scrolling under a resting drag, or an edit may have changed what one is over."""
        if self._has_targets():
            return bool(self._stale()) or any(carry.scrolling for carry in self.carries.values())
        return any(carry.over for carry in self.carries.values())

    def entered(self) -> list[tuple[Link, Link]]:
        """Each dragged thing that is over a target, with that target."""
        return [(carry.dragged, carry.over[0]) for carry in self.carries.values() if carry.over]

    def _has_targets(self) -> bool:
        return bool(self.carries) and any(map(_targets_on, self._targets))

    def _stale(self) -> list[Carry]:
        return [carry for carry in self.carries.values() if not self._is_current(carry)] if self._has_targets() else []

    def _pick_stale(self, errors: list[BaseException]) -> None:
        if stale := self._stale():
            with Cascade(errors):
                deliver(self._pick_under, stale)

    def _scroll_under(self, carry: Carry, now: float) -> None:
        """Offer a drag to the list that it was scrolling, then to those beneath it that hold a target or are in one."""
        gesture, last, carry.scrolling = carry.gesture, carry.scrolling, None
        offers = [last] if last and self._has_targets() and self._is_in_sight(last) else []
        nodes = [node for node, _ in self._under(carry)]
        is_in_target = any(node in self._targets for node in nodes)
        for node in filter(scrollers_on, nodes):
            if is_in_target or any(node in lineage(target) for target in self._targets):
                offers += [Scrolling(each, carry.seen_in or carry.view, now, now) for each in scrollers_on(node)]
        for scroller, view, since, until in offers:
            if gesture.device in scroller.devices and scroller.drag_over(gesture, view, now - since, now - until):
                carry.scrolling = Scrolling(scroller, view, since, now)
                _keep_in_hand(carry, scroller)
                return

    def _is_in_sight(self, scrolling: Scrolling) -> bool:
        node, view = scrolling.scroller.node, scrolling.view
        if node is None or not scrolling.scroller.enabled or is_hidden(node):
            return False
        return view in self._views and view.tree.contains(node)

    def _is_current(self, carry: Carry) -> bool:
        return carry.seen_at == carry.position and carry.version == self._views.versions().hits

    def _pick_under(self, carries: list[Carry]) -> None:
        """Pick for these drags. Each sees through itself, and through the other dragged things that hold no target."""
        links = {carry.moved for carry in self.carries.values()}
        clear = frozenset(
            link for link in links if len(links) == 1 or not any(node in self._targets for node in link.node.walk())
        )
        test_of = cache(self._seeing_through)  # points with the same test are culled together
        points = [PickPoint(*carry.position, 0.0, test_of(clear | {carry.moved})) for carry in carries]
        version = self._views.versions().hits
        for carry in carries:  # a pick that fails leaves them over nothing, until something changes
            carry.hit, carry.seen_in, carry.seen_at, carry.version = None, None, carry.position, version
        self._picked.update(carries)
        for carry, answer in zip(carries, self._pick(points), strict=True):
            carry.hit, carry.seen_in = answer

    def _seeing_through(self, links: frozenset[Link]) -> Accept:
        """A gizmo or a tag follows what is dragged, so what hangs from a `Pin` counts only in a target or list."""
        is_other = all_but(links)

        def accept(node: Node, element: int | None) -> bool:
            is_loose = is_pinned(node) and not any(n in self._targets or scrollers_on(n) for n in lineage(node)[:-1])
            return not is_loose and is_other(node, element)

        return accept

    def _follow(self, carry: Carry, time: float) -> None:
        target = self._target_of(carry)
        if carry.over and carry.over[0] != target:
            self._close(EventType.DROP_LEAVE, carry, time)
            target = self._target_of(carry)  # the leave's subscribers may have changed it
        if target and carry.seen_in and carry.gesture in self.carries:
            is_new, carry.over, carry.view = not carry.over, path_of(*target), carry.seen_in
            if is_new:
                self._send(EventType.DROP_ENTER, carry, carry.over, time)

    def _under(self, carry: Carry) -> Path:
        """The path of what was picked beneath a drag, if that is still there. A miss gives the scene."""
        hit, view = carry.hit, carry.seen_in
        if view is None or view not in self._views or carry.seen_at != carry.position:
            return ()
        path = path_of(hit.node, hit.instance) if hit else path_of(view.scene)
        return path if path[-1].node is view.scene and self._emitter.is_shown(path) else ()

    def _target_of(self, carry: Carry) -> Link | None:
        """The innermost target on the hit's path that accepts what is dragged."""
        dragged = carry.dragged.node
        for link in self._under(carry):
            is_open = link.node in self._targets and not is_hidden(link.node) and dragged not in lineage(link.node)
            if is_open and any(_accepts(target, dragged) for target in _targets_on(link.node)):
                # Asked last, since `accepts` is the user's code and may edit anything.
                is_there = self._emitter.is_shown(path_of(*link)) and self._is_carried(carry)
                return link if is_there else None
        return None

    def _is_carried(self, carry: Carry) -> bool:
        """False once a handler has removed the dragged node, or disabled or detached its recognizer."""
        contact = carry.gesture.latest
        return contest_of(contact).is_working(contact) and self._emitter.is_shown(path_of(*carry.dragged))

    def _close(self, kind: EventType, carry: Carry, time: float) -> None:
        """A removed target hears its leave by way of its old ancestors."""
        if path := carry.over:
            carry.over = ()
            self._send(kind, carry, path_of(*path[0]) if self._emitter.is_shown(path) else path, time)

    def _send(self, kind: EventType, carry: Carry, path: Path, time: float) -> None:
        event = DropEvent(
            type=kind,
            target=path[0].node,
            instance=path[0].instance,
            dragged=carry.dragged.node,
            dragged_instance=carry.dragged.instance,
            hit=carry.hit if self._under(carry) else None,
            position=carry.position,
            device=carry.gesture.device,
            modifiers=carry.gesture.latest.modifiers,
            time=time,
            view=carry.view,
        )
        # A target farther out has not been given this drag, so only its `events` stream hears of it.
        self._emitter.send(event, path, by_name=1)


def _keep_in_hand(carry: Carry, scroller: Recognizer) -> None:
    """A row that is dragged within its own list has just been scrolled from under the pointer."""
    if scroller.node in lineage(carry.dragged.node):
        for drag in list(contest_of(carry.gesture.latest).context.running):
            if drag.gesture is carry.gesture:
                drag.repeat()


def _targets_on(node: Node) -> list[DropTarget]:
    return [target for target in node.attached(DropTarget) if target.enabled]


def _accepts(target: DropTarget, dragged: Node) -> bool:
    """A function that raises has refused, and its error goes where a subscriber's would."""
    if (accepts := target.accepts) is None:
        return True
    answers: list[bool] = []
    deliver(lambda node: answers.append(bool(accepts(node))), dragged)
    return any(answers)
