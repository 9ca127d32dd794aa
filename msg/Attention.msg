# What is being looked at now. One for each gaze sample, up to 64 a second.
# Unless status is VALID nothing is known, so an empty target does not mean looking away.

uint8 UNSURE=8  # cannot tell: there is gaze, but its error is too wide for the targets near it

std_msgs/Header header           # as in the Gaze
uint8 status                     # as in Gaze, or UNSURE
string target                    # its name, kept through a blink; empty if none
float64 probability              # 0 to 1, that gaze is on it (or on none); NaN unless VALID
builtin_interfaces/Time start    # when this look began; 0 if there is none
float64 dwell                    # s since start, blinks included
bool eye_contact                 # the target is the robot's eyes
geometry_msgs/Point origin       # m; the eye; NaN unless VALID or UNSURE
geometry_msgs/Vector3 direction  # unit vector of the gaze, steadied; NaN unless VALID or UNSURE
geometry_msgs/Point point        # m; on that ray, at the target; NaN if its distance is unknown
string[] candidates              # every target with a probability of 1 % or more, likeliest first
float64[] probabilities          # 0 to 1, for each candidate
uint32 person                    # the id in People; 0 on rigs that have none
