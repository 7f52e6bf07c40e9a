import pytest

from helix import clock
from helix.errors import HelixError
from helix.ingest.timestamps import read_timestamp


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


@pytest.mark.parametrize("written", ["03/04/2025", "March 14", "2025", "soon", "9" * 30, "1e999"])
def test_a_doubtful_date_is_never_guessed(written):
    with pytest.raises(HelixError, match=f'"date" is "{written}'):
        read_timestamp("date", written)
