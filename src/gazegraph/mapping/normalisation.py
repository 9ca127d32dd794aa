"""The pupil's place among the glints: by a homography, an affine map or a similarity."""

import numpy as np

from gazegraph.mapping.base import Complexes, Numbers, is_collinear

_ALMOST_NONE, _RIGID = 1e-6, 1e6
_THINNEST_PATTERN = 0.12


class Normalisation:
    """Takes the glints of known `places` in a pattern, and gives the pupil's place in it.

    A glint of place t shows at (shift + turn t + shear t*) / (1 - keystone . t) from the pupil,
    fitted by linear least squares. The `stiffness` of shear and of keystone are ridge weights, in
    glints. Without them four glints give the exact homography. What the glints cannot determine
    stays zero, which leaves an affine map for three and a similarity for two, or for a row.

    All that the solution needs of the glints is linear in them, so `forms` holds it as one matrix
    and `solve` is a few lines of arithmetic.
    """

    def __init__(self, places: Complexes, stiffness: tuple[float, float]) -> None:
        shear, self._keystone = (max(weight, _ALMOST_NONE) for weight in stiffness)
        if is_collinear(places, _THINNEST_PATTERN):
            shear = self._keystone = _RIGID
        basis = np.column_stack([np.ones(len(places)), places, places.conj()])
        adjoint = basis.conj().T
        affine = np.linalg.solve(adjoint @ basis + np.diag([0, 0, shear]), adjoint)
        beyond_affine = np.linalg.svd(basis)[0][:, 3:].conj().T
        similarity = np.linalg.pinv(basis[:, :2])
        misfit = np.eye(len(places)) - basis[:, :2] @ similarity
        weighted = [
            row * weight
            for row in (*affine, *beyond_affine)
            for weight in (1, places.real, places.imag)
        ]
        self.forms: Complexes = np.vstack([similarity[1], misfit, *weighted])
        self._first = 1 + len(places)

    def solve(self, forms: Numbers) -> tuple[Numbers, Numbers, list[Numbers]]:
        """Take ``forms @ (glints - pupil)``.

        Returns the pupil's place, the similarity's turn (its size in pixels and its roll), and how
        many pixels each glint lies off that similarity.
        """
        first, turn = self._first, forms[0]
        hx = hy = 0.0
        if len(forms) > first + 9:
            xx = yy = self._keystone * _dot(turn, turn)
            xy = along_x = along_y = 0.0
            for row in range(first + 9, len(forms), 3):
                left, x, y = forms[row : row + 3]
                xx, xy, yy = xx + _dot(x, x), xy + _dot(x, y), yy + _dot(y, y)
                along_x, along_y = along_x + _dot(x, left), along_y + _dot(y, left)
            determinant = xx * yy - xy * xy
            hx = (yy * along_x - xy * along_y) / determinant
            hy = (xx * along_y - xy * along_x) / determinant
        shift, linear, shear = (
            forms[row] - hx * forms[row + 1] - hy * forms[row + 2]
            for row in (first, first + 3, first + 6)
        )
        # The pupil is where shift + linear t + shear t* is zero.
        place = shear * shift.conjugate() - linear.conjugate() * shift
        return place * (1 / (_dot(linear, linear) - _dot(shear, shear))), turn, forms[1:first]


def _dot(first: Numbers, second: Numbers) -> Numbers:
    return (first * second.conjugate()).real
