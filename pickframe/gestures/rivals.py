"""What the other recognizers in a press's arena could do with it, judged by what they declare."""

from itertools import takewhile

from pickframe.events.paths import Link, is_heard
from pickframe.scene import Node, Scene
from pickframe.scene.events import EventType

from .recognizer import Contact, Recognizer, contest_of, hand_of


def rivals_behind(contact: Contact) -> list[Recognizer]:
    """The recognizers that hear of this press after this one does."""
    return [each.recognizer for each in contact.rivals[len(_rivals_ahead(contact)) :]]


def is_undecided_ahead(contact: Contact) -> bool:
    return not contest_of(contact).undecided.isdisjoint(_rivals_ahead(contact))


def is_draggable_farther_in(contact: Contact, ignoring: Recognizer | None = None) -> bool:
    """Whether a recognizer on a node below could yet drag it. Any could that does not declare itself a button."""
    return not all(each is ignoring or _is_button(each) for each in _inner_recognizers(contact, contact.node))


def is_on_button(contact: Contact, within: Node) -> bool:
    """Whether a node below `within` listens for clicks, or has a tap or a sensor."""
    below = tuple(takewhile(lambda link: link.node is not within, contest_of(contact).path))
    is_clicked = is_heard(EventType.CLICK, below) or is_heard(EventType.DOUBLE_CLICK, below)
    return is_clicked or any(map(_is_button, _inner_recognizers(contact, within)))


def partners_of(contact: Contact) -> set[Contact]:
    """The rivals' other fingers that would make one gesture with this one: those in a gesture, and once this has
    passed the slop, those that neither rest nor are another drag's to take.
    """

    def is_free(other: Contact) -> bool:
        is_resting = contest_of(other).rests_beside(contest_of(contact))
        return not (is_resting or is_draggable_farther_in(other, ignoring=contact.recognizer))

    users = (rival for rival in contact.rivals if rival.recognizer.drags_node or _may_pinch(rival.recognizer))
    others = (other for rival in users for other in rival.recognizer.contacts if other is not rival)
    of_hand = (other for other in others if hand_of(other) == hand_of(contact))
    return {other for other in of_hand if other.has_won or (contact.strayed and is_free(other))}


def pinched_by(contact: Contact) -> Link | None:
    """The thing that a finger is on, if it could be half of a pinch or a twist there.

    That is the innermost that it could drag. A scene is one thing, but for the nodes in it that hear long presses.
    """
    contest = contest_of(contact)
    if not any(_may_pinch(rival.recognizer) for rival in contact.rivals):
        return None
    first = next(rival for rival in contact.rivals if rival.recognizer.may_drag or _may_pinch(rival.recognizer))
    thing = contest.dragged.get(first, Link(first.node, None))
    listeners = (link for link in contest.path if is_heard(EventType.LONG_PRESS, (link,)))
    return next(listeners, thing) if isinstance(thing.node, Scene) else thing


def _rivals_ahead(contact: Contact) -> list[Contact]:
    """The contacts that hear of this press before this one does."""
    return list(takewhile(lambda member: member is not contact, contest_of(contact).arena.members))


def _inner_recognizers(contact: Contact, within: Node) -> list[Recognizer]:
    return [rival.recognizer for rival in _rivals_ahead(contact) if rival.node is not within]


def _is_button(recognizer: Recognizer) -> bool:
    return recognizer.is_tap or recognizer.is_sensor


def _may_pinch(recognizer: Recognizer) -> bool:
    return recognizer.may_scale or recognizer.may_turn
