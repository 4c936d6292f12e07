import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from frusta.geometry import rotations

angles = st.floats(-180, 180) | st.sampled_from([0, 90, -90, 180, 90 - 1e-9])
triples = st.tuples(angles, angles, angles)


@given(triples, st.sampled_from(["xyz", "yxz", "zyx"]))
def test_euler_angles_match_scipy_and_come_back(angles_deg, order):
    rotation = rotations.from_euler(angles_deg, order)
    theirs = Rotation.from_euler(
        order.upper(), [angles_deg["xyz".index(axis)] for axis in order], degrees=True
    )
    assert rotation == pytest.approx(theirs.as_matrix(), abs=1e-14)
    assert rotations.from_euler(rotations.to_euler(rotation, order), order) == pytest.approx(
        rotation, abs=1e-13
    )


@given(triples)
def test_quaternions_and_rotation_vectors_match_scipy(angles_deg):
    rotation = rotations.from_euler(angles_deg, "xyz")
    quaternion, vector = rotations.to_quaternion(rotation), rotations.to_rotation_vector(rotation)
    for matrix in (
        Rotation.from_quat(quaternion).as_matrix(),
        Rotation.from_rotvec(vector).as_matrix(),
        rotations.from_quaternion(quaternion),
        rotations.from_rotation_vector(vector),
    ):
        assert np.abs(matrix - rotation).max() < 1e-14
