import contextlib
import math
import random
import threading
import tracemalloc

import pytest

from pickframe_input import InputOverflowError, InputQueue, KeyInput, PointerInput, QueuedInput, WheelInput


def finger(phase, pointer=0, x=0, y=0):
    return PointerInput(phase, x, y, pointer, "touch")


def through_a_queue(inputs):
    queue = InputQueue()
    queue.push(*inputs)
    return queue.take()


def taken(queue):
    return [entry.input for entry in queue.take()]


class Hand:
    stops = 0

    def start(self, push):
        self.push = push

    def stop(self):
        self.stops += 1


@pytest.fixture
def small_queue(monkeypatch):
    monkeypatch.setattr("pickframe_input.queue.MAX_QUEUED", 100)
    return InputQueue()


def fill(queue):
    queue.push(*[WheelInput(0, 0, pointer=9)] * (100 - len(queue)))


def test_ten_fingers_moving_in_turn_give_ten_entries_with_their_last_256_moves():
    batch = through_a_queue(finger("move", pointer, x) for x in range(1000) for pointer in range(10))
    assert [entry.input for entry in batch] == [finger("move", pointer, 999) for pointer in range(10)]
    assert [move.x for move in batch[3].coalesced] == list(range(744, 1000))


def test_a_run_of_moves_passes_other_pointers_and_stands_where_its_latest_came():
    first, other, last = finger("move", 0, 1), PointerInput("down", 5, 5), finger("move", 0, 2)
    assert through_a_queue([first, other, last]) == [QueuedInput(other), QueuedInput(last, (first, last))]


@pytest.mark.parametrize(
    "between",
    [
        *(PointerInput(phase, 0, 0) for phase in ("down", "up", "cancel", "leave")),
        WheelInput(0, 0),
        KeyInput("char", "a"),
    ],
)
def test_a_key_or_the_pointers_own_input_ends_a_run(between):
    inputs = [PointerInput("move", 1, 1), between, PointerInput("move", 2, 2)]
    assert [entry.input for entry in through_a_queue(inputs)] == inputs


def test_the_farthest_dropped_move_from_each_press_is_kept_even_frames_after_the_press():
    queue = InputQueue()
    queue.push(PointerInput("down", 0, 0), PointerInput("down", 100, 0, button="right"))
    queue.take()
    queue.push(*(PointerInput("move", x, 0) for x in [50, 90, 70, 5, 20, *[50] * 256]))
    assert [move.x for move in queue.take()[0].strays] == [90, 5]


@pytest.mark.parametrize("seed", range(10))
def test_pushing_the_samples_of_a_batch_gives_the_same_batch(seed):
    rng = random.Random(seed)
    inputs = [PointerInput("down", 20, 20, pointer) for pointer in range(2)]
    for _ in range(4000):
        phase = rng.choices(["move", "down", "up", "cancel", "key"], [1500, 3, 1, 0.3, 0.5])[0]
        where = rng.randrange(40), rng.randrange(40), rng.randrange(2)
        button = rng.choice(["left", "right"])
        inputs.append(KeyInput("char", "a") if phase == "key" else PointerInput(phase, *where, button=button))
    batch = through_a_queue(inputs)
    assert any(entry.strays for entry in batch)
    assert through_a_queue(sample for entry in batch for sample in entry.samples) == batch


def test_threads_lose_nothing_and_keep_their_order_while_frames_are_taken():
    queue = InputQueue()
    sent = [[finger(phase, n, x) for x in range(700) for phase in ("down", "move", "up")] for n in range(4)]
    threads = [threading.Thread(target=lambda own=own: [queue.push(item) for item in own]) for own in sent]
    for thread in threads:
        thread.start()
    got = []
    while any(thread.is_alive() for thread in threads) or len(queue):
        got += taken(queue)
    assert [[item for item in got if item.pointer == n] for n in range(4)] == sent


def test_wake_may_use_the_queue():
    got = []
    queue = InputQueue(lambda: got.extend(taken(queue)))
    queue.push(finger("down"))
    assert got == [finger("down")]


def test_a_push_with_something_that_is_not_input_adds_nothing():
    queue = InputQueue()
    with pytest.raises(TypeError, match="one an argument"):
        queue.push(finger("down"), [finger("up")])
    assert len(queue) == 0


def test_the_limit_is_200000_inputs_and_counts_kept_moves():
    queue = InputQueue()
    queue.push(*[finger("move")] * 1000, *[WheelInput(0, 0)] * (200_000 - 256))
    with pytest.raises(InputOverflowError, match="200,000"):
        queue.push(finger("down", 1))


def test_a_refused_press_stays_out_whole_even_once_there_is_room(small_queue):
    fill(small_queue)
    for down in finger("down"), KeyInput("down", "a"):
        with pytest.raises(InputOverflowError):
            small_queue.push(down)
    small_queue.push(finger("move"))
    assert len(small_queue.take()) == 100
    small_queue.push(finger("move"), finger("up"), KeyInput("up", "a"), finger("down", x=1), finger("up"))
    assert taken(small_queue) == [finger("down", x=1), finger("up")]


def test_accepted_presses_and_keys_get_their_ends_from_a_full_queue(small_queue):
    small_queue.push(PointerInput("down", 0, 0), finger("down"), KeyInput("down", "a"))
    fill(small_queue)
    right = [PointerInput(phase, 0, 0, button="right") for phase in ("down", "up")]
    ends = [PointerInput("up", 0, 0), finger("cancel"), KeyInput("up", "A")]
    with pytest.raises(InputOverflowError, match="refused 1 of 5"):
        small_queue.push(*right, *ends)
    assert taken(small_queue)[100:] == ends


def test_a_drag_in_a_full_queue_keeps_its_latest_and_its_farthest_move(small_queue):
    small_queue.push(finger("down"), finger("move"))
    fill(small_queue)
    small_queue.push(*(finger("move", x=x) for x in (10, 80, 20, 1)))
    assert [move.x for move in small_queue.take()[-1].samples] == [80, 1]


@pytest.mark.parametrize("take_every", [50, math.inf])
def test_memory_stays_bounded_under_a_flood_of_presses_that_never_end(small_queue, take_every):
    tracemalloc.start()
    try:
        for n in range(1, 4000):
            with contextlib.suppress(InputOverflowError):
                small_queue.push(finger("down", n), finger("up", -n), KeyInput("down", f"key {n}"))
            if n % take_every == 0:
                small_queue.take()
        assert tracemalloc.get_traced_memory()[0] < 250_000
    finally:
        tracemalloc.stop()


def test_detaching_a_source_ends_what_it_holds_and_nothing_else():
    queue = InputQueue()
    hand, other = queue.attach(Hand()), queue.attach(Hand())
    for item in finger("down", 1), finger("move", 1, 7, 8), finger("down", 2), finger("up", 2):
        hand.push(item)
    hand.push(KeyInput("down", "w"))
    other.push(finger("down", 3))
    queue.take()
    queue.detach(hand)
    queue.detach(hand)
    hand.push(finger("down", 4))
    assert taken(queue) == [finger("cancel", 1, 7, 8), KeyInput("up", "w")]
    assert (hand.stops, other.stops) == (1, 0)


def test_closing_stops_every_source_even_if_one_fails_and_refuses_later_pushes():
    queue = InputQueue()
    broken, hand = queue.attach(Hand()), queue.attach(Hand())
    broken.stop = lambda: 1 / 0
    hand.push(finger("down"))
    with pytest.raises(ZeroDivisionError):
        queue.close()
    assert hand.stops == 1
    assert taken(queue) == [finger("down"), finger("cancel")]
    with pytest.raises(RuntimeError, match="closed"):
        queue.push(finger("down"))
    with pytest.raises(RuntimeError, match="closed"):
        queue.attach(Hand())
