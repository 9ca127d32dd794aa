# Pupil and glints in one infrared frame.

std_msgs/Header header  # time of capture; the camera's optical frame
uint8 status            # as in Gaze
Ellipse pupil           # px of the full image
float64[] glints        # px of the full image: u0, v0, u1, v1, ... in no set order
