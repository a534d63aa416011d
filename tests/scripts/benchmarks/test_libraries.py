import pytest
from generated import ellipse
from hypothesis import given
from hypothesis import strategies as st

from scripts.benchmarks.libraries import with_opencv, with_scikit_image

radii = st.tuples(st.floats(15, 60), st.floats(15, 60))


@given(radii, radii)
def test_the_region_properties_agree_with_scikit_images(first, second):
    region = ellipse((200, 260), (90, 90), first) | ellipse((200, 260), (100, 110), second)
    region[90, 90], region[5, 250] = False, True  # a hole, and a speck
    assert with_opencv(region) == pytest.approx(with_scikit_image(region), abs=0.05)
