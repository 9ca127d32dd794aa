# Pupil and glints in one infrared frame. Unless status is VALID there are neither.

std_msgs/Header header           # time of capture; the camera's optical frame
uint8 status                     # as in Gaze
Ellipse pupil                    # px of the full image
float64[] glints                 # px of the full image: u0, v0, u1, v1, ... the likeliest first
float64 outline_seen             # 0 to 1; the share of the pupil's outline that was measured
geometry_msgs/Vector3 direction  # unit vector from the camera to the pupil; NaN if uncalibrated
uint32 image_width               # px of the full image
uint32 image_height              # px of the full image
