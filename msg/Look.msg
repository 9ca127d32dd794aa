# The start or the end of one look. Both are dated back to the samples on the target.

std_msgs/Header header         # as in the Gaze that settled it
string target                  # its name
bool ended                     # false at the start
builtin_interfaces/Time start  # first sample on the target
builtin_interfaces/Time end    # last sample on the target so far
float64 dwell                  # s from start to end, blinks included
bool eye_contact               # the target is the robot's eyes
float64 lost                   # s of dwell in which gaze was lost
bool interrupted               # it ended as tracking did; the person was not seen to look away
uint32 person                  # the id in People; 0 on rigs that have none
