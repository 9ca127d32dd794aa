# An ellipse in an image whose top-left pixel is centred on (0, 0). NaN if there is none.

float64 cx       # px; centre, to the right
float64 cy       # px; centre, downwards
float64 r_major  # px; semi-axis
float64 r_minor  # px; semi-axis
float64 angle    # rad; the major axis, from +x towards +y
