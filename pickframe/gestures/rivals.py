"""What the other recognizers in a press's arena could do with it, judged by what they declare."""

from itertools import takewhile

from pickframe.events.paths import is_heard
from pickframe.scene.events import EventType

from .recognizer import Contact, Recognizer, contest_of


def rivals_ahead(contact: Contact) -> list[Contact]:
    """The contacts that hear of this press before this one does."""
    return list(takewhile(lambda member: member is not contact, contest_of(contact).arena.members))


def is_undecided_ahead(contact: Contact) -> bool:
    return not contest_of(contact).undecided.isdisjoint(rivals_ahead(contact))


def inner_recognizers(contact: Contact) -> list[Recognizer]:
    return [rival.recognizer for rival in rivals_ahead(contact) if rival.node is not contact.node]


def is_button(recognizer: Recognizer) -> bool:
    return recognizer.is_tap or recognizer.is_sensor


def is_draggable_farther_in(contact: Contact) -> bool:
    """Whether a recognizer on a node below could yet drag it. Any could that does not declare itself a button."""
    return not all(map(is_button, inner_recognizers(contact)))


def is_on_button(contact: Contact) -> bool:
    """Whether a node below the contact's listens for clicks, or has a tap or a sensor."""
    below = tuple(takewhile(lambda link: link.node is not contact.node, contest_of(contact).path))
    is_clicked = is_heard(EventType.CLICK, below) or is_heard(EventType.DOUBLE_CLICK, below)
    return is_clicked or any(map(is_button, inner_recognizers(contact)))


def next_that_scales(contact: Contact) -> Recognizer | None:
    members = contest_of(contact).arena.members
    return next((each.recognizer for each in members[members.index(contact) + 1 :] if each.recognizer.may_scale), None)
