"""Many nodes moved, or a mesh given new positions, and then a pick: in floors, and against the first release."""

from benchmarks import against, trees
from benchmarks.floor import Floor
from benchmarks.measure import Growth, Result, interleaved, milliseconds


def growth(name, sizes):
    floors = {}
    for size in sizes:
        app, work = against.CHANGES[name](size)
        with app:
            taken, floor = interleaved([work, Floor(app.device)], range(4), rounds=3)
        floors[size] = taken / floor
    return Growth.of(name, floors)


def change(name, size, target, in_the_release):
    yield growth(name, (size // 10, size))
    row, old_row = (each.format(f"{size:,}") for each in (name, in_the_release))
    with trees.unpacked(trees.FIRST_RELEASE) as release:
        before, after, ratio = against.compare(row, release, old_row, pairs=2)
    detail = f"{milliseconds(after)} ms against {milliseconds(before)} ms in the first release"
    yield Result(row, 1 / ratio, target, "x faster", detail, at_least=True)


def moved():
    yield from change(against.IN_A_LOOP, 10_000, 3, in_the_release=against.IN_A_LOOP)
    yield from change(against.FROM_AN_ARRAY, 10_000, 3, in_the_release=against.IN_A_LOOP)


def reshaped():
    yield from change(against.RESHAPED, 1_000_000, 2, in_the_release=against.RESHAPED)
