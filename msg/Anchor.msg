# "From then to then the person probably looked here." Some anchors may be wrong.
# Send one for each look, within 30 s of its end, on the clock of the gaze's stamps.

std_msgs/Header header         # when the application said so
builtin_interfaces/Time start  # first moment of the look
builtin_interfaces/Time end    # last moment of the look
float64 screen_x               # 0 to 1, left to right
float64 screen_y               # 0 to 1, top to bottom
