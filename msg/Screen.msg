# The screen on which Gaze's screen_x and screen_y lie. Latched.

std_msgs/Header header           # the frame of the gaze
geometry_msgs/Point top_left     # m; screen point (0, 0)
geometry_msgs/Point top_right    # m; screen point (1, 0)
geometry_msgs/Point bottom_left  # m; screen point (0, 1)
geometry_msgs/Point viewer       # m; where the eye is taken to be if a source cannot measure it
uint32 width_px                  # px; 0 if unknown
uint32 height_px                 # px; 0 if unknown
