# One eye's share of a Gaze, in its frame. Unknown values are NaN.

uint8 LEFT=0
uint8 RIGHT=1

uint8 side                          # the person's own LEFT or RIGHT
uint8 status                        # as in Gaze
geometry_msgs/Point origin          # m; the cornea's centre of curvature, or the tracker's origin
geometry_msgs/Vector3 direction     # unit vector along the visual axis
geometry_msgs/Vector3 optical_axis  # unit vector normal to the limbus
float64 screen_x                    # 0 to 1, left to right
float64 screen_y                    # 0 to 1, top to bottom
float64 reflection_u                # px of the full narrow image where this cornea
float64 reflection_v                # px; mirrors the point of gaze
float64 pupil_diameter              # m
