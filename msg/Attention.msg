# What is being looked at now.

std_msgs/Header header         # as in the Gaze
uint8 status                   # as in Gaze
string target                  # its name; empty if none
float64 probability            # 0 to 1, that gaze is on it
builtin_interfaces/Time start  # when this look began
float64 dwell                  # s looked at it so far
bool eye_contact               # the target is the robot's eyes
