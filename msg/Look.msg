# The start or the end of one look.

std_msgs/Header header         # stamp of the sample that settled it
string target                  # its name
bool ended                     # false at the start
builtin_interfaces/Time start  # first sample on the target
builtin_interfaces/Time end    # last sample on the target so far
float64 dwell                  # s looked at it
bool eye_contact               # the target is the robot's eyes
