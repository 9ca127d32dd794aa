"""Correcting the face's appearance for one person."""

import numpy as np
from support.sitters import Sitter

from gazegraph.arrays import angle_between
from gazegraph.corneal.estimator import Estimator


def test_a_squint_is_calibrated_as_an_offset():
    sitter, estimator = Sitter(bias=(-18, 5), lights=()), Estimator()
    looks = (0, 0), (-15, -10), (15, 10), (15, -10), (-15, 10)
    result = estimator.calibrate(1, [(sitter.glimpse(at), sitter.target(at)) for at in looks])
    assert result.kept.all()
    for look in (-10, 0), (10, 5):
        gaze = estimator.estimate(sitter.glimpse(look)).gaze
        assert np.degrees(angle_between(np.array(gaze.direction), sitter.truth(look))) < 3
