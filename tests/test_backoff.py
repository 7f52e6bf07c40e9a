from helix.backoff import Backoff


def test_the_delay_doubles_up_to_the_longest():
    delays = [Backoff(first=5, longest=60).delay(failures) for failures in (1, 2, 3, 4, 5, 10**9)]
    assert delays == [5, 10, 20, 40, 60, 60]
