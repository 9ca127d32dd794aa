# One eye's limbus and pupil, in pixels of its crop.

EyeCamera view         # as in the crop
uint8 status           # as in Gaze
Ellipse ellipse        # px; the limbus as it appears
float32[] edges        # px; u, v and standard deviation of each visible point of the limbus
Ellipse pupil          # px; NaN if the pupil could not be told from the iris
float32[] pupil_edges  # px; as edges, for the pupil
float32[] highlights   # x, y and strength of each bright spot, in radii from the limbus's centre
