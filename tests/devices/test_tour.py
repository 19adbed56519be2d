import pytest

from tests.devices.tour import TOUR, check_stop


@pytest.mark.every_case
@pytest.mark.parametrize("stop", TOUR, ids=str)
def test_every_path_gives_the_right_result(stop):
    check_stop(stop)
