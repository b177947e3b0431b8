import random
import tracemalloc
from pathlib import Path

import pytest

from pickframe_input import (
    CancelAll,
    GuiInput,
    InputQueue,
    KeyFocus,
    KeyInput,
    Log,
    LogError,
    LogWriter,
    Pick,
    PointerInput,
    Resize,
    Target,
    Update,
    WheelInput,
)

FORMAT_1 = Path(__file__).with_name("format-1.jsonl").read_text(encoding="utf-8")
FORMAT_2 = Path(__file__).with_name("format-2.jsonl").read_text(encoding="utf-8")
FORMAT_3 = Path(__file__).with_name("format-3.jsonl").read_text(encoding="utf-8")
HEADER = FORMAT_1.splitlines(keepends=True)[0]
END = '{"type": "end"}\n'
UNENDED = FORMAT_1.removesuffix(END)
RECORDS = [
    PointerInput("down", 100, 50.5, 1, "pen", pressure=0.5, time=0.25),
    PointerInput("up", 100, 50.5, button="right", modifiers=["shift", "ctrl"]),
    WheelInput(1, 2, dy=-100),
    KeyInput("char", "é"),
    Pick(),
    Update(0.5),
    Target("pointer_down", (100, 50.5), "/机/{leg}", 0),
    Resize((320, 240), 1),
    CancelAll(),
    Update(0),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "taps.jsonl"


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Log(path)


@pytest.mark.parametrize(
    "content",
    [
        FORMAT_1,
        FORMAT_1.replace("\n", "\r\n"),
        "\ufeff" + FORMAT_1,
        "\n" + FORMAT_1.replace("\n", " \n\t\n"),
        FORMAT_1.rstrip(),
        FORMAT_1.replace(".0", ""),
        FORMAT_1.replace(": 1,", ": 1.0,").replace(": 0}", ": 0.0}"),
    ],
    ids=["as written", "CRLF", "BOM", "blank lines", "no last newline", "100", "1.0"],
)
def test_a_format_1_log_reads_the_same_however_it_was_saved(path, content):
    log = read(path, content)
    assert list(log) == list(log) == RECORDS
    assert (log.size, log.pixel_ratio, log.frames, log.duration) == ((640, 480), 2, 2, 0.5)
    assert not log.truncated


def test_the_writer_writes_format_3_and_flushes_as_it_goes(path):
    with LogWriter(path, (640, 480), 2, start=0) as writer:
        for record in RECORDS:
            writer.write(record)
        assert path.read_text(encoding="utf-8") == UNENDED.replace('"format": 1', '"format": 3')
    writer.close()
    assert path.read_text(encoding="utf-8") == FORMAT_1.replace('"format": 1', '"format": 3')


def test_a_format_2_log_is_written_as_it_was_read(path, tmp_path):
    log = read(path, FORMAT_2)
    assert (log.format, log.start, log.frames, log.duration) == (2, 1.5, 3, 1.25)
    with LogWriter(tmp_path / "copy", log.size, log.pixel_ratio, start=0) as writer:
        writer.write(*log)
    assert (tmp_path / "copy").read_text(encoding="utf-8") == FORMAT_2.replace('"format": 2', '"format": 3')


def test_a_format_3_log_is_written_as_it_was_read(path, tmp_path):
    log = read(path, FORMAT_3)
    assert (log.format, [record for record in log if isinstance(record, KeyFocus)]) == (3, [KeyFocus("/pin")] * 2)
    with LogWriter(tmp_path / "copy", log.size, log.pixel_ratio, start=0) as writer:
        writer.write(*log)
    assert (tmp_path / "copy").read_text(encoding="utf-8") == FORMAT_3


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('"format": 3', '"format": 2', "type focus needs format 3"), ('"path": "/pin"', '"path": 7', "path must be")],
)
def test_a_faulty_focus_line_is_refused(path, old, new, cause):
    with pytest.raises(LogError, match=cause):
        read(path, FORMAT_3.replace(old, new))


@pytest.mark.parametrize(("field", "value"), [("size", (3, 4)), ("tilt", (0.5, -1)), ("screen", 7)])
def test_a_pointers_size_tilt_and_screen_need_format_3(path, field, value):
    down = PointerInput("down", 1, 2, **{field: value})
    with LogWriter(path, (9, 9), 1, start=0, overwrite=True) as writer:
        writer.write(down)
    assert list(Log(path)) == [down]
    with pytest.raises(LogError, match=f"line 2: {field} needs format 3"):
        read(path, path.read_text().replace('"format": 3', '"format": 2'))


def test_a_format_2_log_cut_at_any_byte_gives_its_whole_lines(path):
    data, records = FORMAT_2.encode(), list(read(path, FORMAT_2))
    for end in range(data.index(b"\n"), len(data)):
        assert list(read(path, data[:end])) == records[: data[: end + 1].count(b"\n") - 1]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 2', '"format": 1', "line 2: type lead_in needs format 2"),
        ('"count": 6}', '"count": 0}', "line 2: count must be"),
        ('"count": 6}', '"count": 1e7}\n{"type": "lead_in", "dt": 0}', "line 3: .*more than 10,000,000"),
        ('"time": 1.5', '"time": -1', "line 3: time must be"),
        ('"radius": 25.0', '"radius": -1', "line 4: radius must"),
        ('"touch_radius", "radius"', '"start", "time"', "line 4: .*one start line must come before"),
        ('"touch_radius", "radius"', '"handover", "name": "f", "time"', "line 4: a handover must follow"),
        ('"type": "pick"', '"type": "pick", "same_picture": 1', "same_picture must be true or false"),
        ('"release_waiting": true', '"release_waiting": 1', "line 10: release_waiting must be true or false"),
    ],
)
def test_a_bad_line_of_format_2_is_reported(path, old, new, cause):
    with pytest.raises(LogError, match=cause):
        read(path, FORMAT_2.replace(old, new))


def test_a_batch_comes_back_exactly_through_a_fresh_queue(path):
    rng = random.Random(0)
    queue = InputQueue()
    queue.push(*(PointerInput(phase, rng.random(), rng.random()) for phase in ["down", *["move"] * 600]))
    queue.push(KeyInput("char", "\n\u2028\ud800\\"))
    batch = queue.take()
    with LogWriter(path, (64, 64), 1, start=0) as writer:
        writer.write(*(item for entry in batch for item in entry.samples), Pick())
    *inputs, last = Log(path)
    fresh = InputQueue()
    fresh.push(*inputs)
    assert (fresh.take(), last) == (batch, Pick())


def test_times_are_relative_to_the_start_and_unstamped_input_stays_so(path):
    with LogWriter(path, (64, 64), 1, start=10) as writer:
        for time in 10, 12.5, None:
            writer.write(KeyInput("down", "a", time=time))
    assert [record.time for record in Log(path)] == [0, 2.5, None]


def test_a_file_is_overwritten_only_when_asked_and_with_good_arguments(path):
    path.write_text("precious")
    with pytest.raises(FileExistsError, match=r"taps\.jsonl already exists.*overwrite=True"):
        LogWriter(path, (64, 64), 1, 0)
    with pytest.raises(ValueError, match="size"):
        LogWriter(path, (-1, 64), 1, 0, overwrite=True)
    assert path.read_text() == "precious"
    LogWriter(path, (64, 64), 1, 0, overwrite=True).close()
    assert list(Log(path)) == []


def test_a_log_cut_at_any_byte_gives_its_whole_lines(path):
    data = FORMAT_1.encode()
    for end in range(len(HEADER), len(data)):
        log = read(path, data[:end])
        assert list(log) == RECORDS[: data[: end + 1].count(b"\n") - 1]
        assert log.truncated == (end < len(data) - 1)


def test_lines_added_after_the_end_are_refused_rather_than_ignored(path):
    with pytest.raises(LogError, match=r"line 13: the log ended at line 12"):
        read(path, FORMAT_1 + '{"type": "pick"}\n')


@pytest.mark.parametrize("ending", ["", "\n" + '{"type": "pick"}\n'], ids=["last", "inner"])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"type": "update", "dt": -1}', "dt must be from 0"),
        ('{"type": "update", "dt": NaN}', "dt must be finite"),
        ('{"type": "update", "dt": 1e999}', "dt must be finite"),
        ('{"type": "update", "dt": "0.1"}', "dt must be a number"),
        ('{"type": "update", "dt": 0,5}', "not valid JSON"),
        ('{"type": "update", "dt": 1, "dt": 2}', "'dt' is given twice"),
        ('{"type": "update"}', "needs the field 'dt'"),
        ('{"type": "pick"} {"type"', "not valid JSON"),
        ('{"type": "wheel", "x": 0, "y": 0, "dz": 1}', "unknown field 'dz'"),
        ('{"type": "wheel", "x": 0, "y": 0, "pointer": 1.5}', "pointer must be an integer"),
        ('{"type": "resize", "size": [1e9, 5]}', "size must be"),
        ('{"type": "resize", "size": [5]}', "size must be two numbers"),
        ('{"type": ["pick"]}', "type must be one of"),
        ('{"type": "key", "phase": "char", "key": "\udce9"}', "not UTF-8"),
        ('{"type": "end", "mid_update": "no"}', "must be true or false"),
        ("[1]", "must be a JSON object"),
        (HEADER.strip(), "second header"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param("x" * 1_000_001, "longer than", id="long"),
    ],
)
def test_a_bad_line_is_reported_with_file_line_and_cause_before_anything_is_used(path, line, cause, ending):
    with pytest.raises(LogError, match=rf"taps\.jsonl, line 12: .*{cause}"):
        read(path, (UNENDED + line + ending).encode(errors="surrogateescape"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        (b"\x89PNG\r\n", "not a pickframe log"),
        ('{"asset": {}}', "not a pickframe log"),
        (FORMAT_1.encode("utf-16"), "in UTF-8"),
        ('{"log": "pickframe", "format": 4, "views": []}', "has format 4.*upgrade"),
        ('{"log": "pickframe", "format": 1}', "needs the field 'size'"),
    ],
)
def test_a_file_that_is_no_log_of_a_known_format_is_refused(path, content, cause):
    with pytest.raises(LogError, match=rf"taps\.jsonl.*{cause}"):
        read(path, content)


def test_a_missing_file_and_a_folder_are_refused(path):
    with pytest.raises(LogError, match=r"taps\.jsonl: .*No such file"):
        Log(path)
    with pytest.raises(LogError, match="not a regular file"):
        Log(path.parent)


def test_a_file_that_changes_after_the_check_gives_the_checked_records_or_an_error(path):
    log = read(path, FORMAT_1)
    path.write_text(FORMAT_1 + "unchecked\n", encoding="utf-8")
    assert list(log) == RECORDS
    path.write_text(HEADER)
    with pytest.raises(LogError, match="shorter"):
        list(log)


def test_a_long_log_is_read_in_constant_memory(path):
    path.write_text(HEADER + '{"type": "update", "dt": 0.5}\n' * 10_000)
    tracemalloc.start()
    try:
        assert sum(record.dt for record in Log(path)) == 5000
        assert tracemalloc.get_traced_memory()[1] < 150_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 3', '"format": 2', "gui needs format 3"),
        ('"gui": true', '"gui": 1', "gui must be true or false"),
        ('"type": "pick"', '"type": "pick", "gui": true', "unknown field 'gui'"),
    ],
)
def test_input_that_a_gui_took_is_marked_in_format_3(path, old, new, cause):
    records = [*map(GuiInput, RECORDS[:4]), Pick()]
    with LogWriter(path, (9, 9), 1, start=0) as writer:
        writer.write(*records)
    assert list(Log(path)) == records
    with pytest.raises(LogError, match=cause):
        read(path, path.read_text().replace(old, new))
