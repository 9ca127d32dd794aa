# One eye's limbus.

EyeCamera view   # as in the crop
uint8 status     # as in Gaze
Ellipse ellipse  # px of the crop
