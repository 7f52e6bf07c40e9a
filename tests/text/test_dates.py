import sys

import pytest

from helix import clock
from helix.errors import HelixError
from helix.text.dates import parse_date, parse_end, read_timestamp
from tests.support.processes import run


@pytest.mark.parametrize(
    "written",
    [
        "2025-03-14T09:26:53Z",
        "2025-03-14 10:26:53.5+01:00",
        "Fri, 14 Mar 2025 09:26:53 GMT",
        "Fri Mar 14 2025 10:26:53 GMT+0100 (Central European Standard Time)",
        "March 14, 2025 5:26 AM EDT",
        "1741944413",
        "1741944413.25",
        "1741944413000",
    ],
)
def test_a_moment_is_read_in_any_spelling(written):
    assert clock.stamp(read_timestamp("date", written)) == "2025-03-14 09:26Z"


@pytest.mark.parametrize(
    "written", ["2025-03-04", "2025/3/4", "20250304", "202503041200", "4.3.2025", "4 Mar 2025"]
)
def test_a_day_with_no_zone_is_local(written):
    assert clock.day(read_timestamp("date", written)) == "2025-03-04"


@pytest.mark.parametrize(
    "written", ["03/04/2025", "March 14", "2025-03", "2025", "soon", "9" * 30, "1e999"]
)
def test_a_doubtful_date_is_never_guessed(written):
    with pytest.raises(HelixError, match=f'"date" is "{written}'):
        read_timestamp("date", written)


@pytest.mark.parametrize("written", ["14 Mar 2026", "March 14, 2026", "14.3.2026", "14/03/2026"])
def test_a_call_reads_a_date_as_an_import_does(call, reader, written):
    call("store", text="Prices are in cents.", date=written)
    [entry] = reader.refresh().view().entries()
    assert entry.date == read_timestamp("date", written)
    assert "cents" in call("search", query="prices", after=written, before=written).text


def test_a_call_is_refused_a_date_with_two_readings():
    with pytest.raises(HelixError, match="two ways; give a date"):
        parse_date("date", "03/04/2025", 0)


@pytest.mark.parametrize(
    ("written", "minutes"),
    [("14 Mar 2026", clock.DAY), ("today", clock.DAY), ("14 Mar 2026 5pm", 1), ("1741944413", 1)],
)
def test_a_date_ends_with_the_day_or_the_minute_that_it_names(written, minutes):
    assert parse_end("before", written, 0) - parse_date("before", written, 0) == minutes


def test_dateutil_is_loaded_only_when_a_date_is_read():
    run(sys.executable, "-c", "import sys, helix.text.dates; assert 'dateutil' not in sys.modules")
