# Whether gaze is being corrected, and why. Latched; the warp itself is on calibration/warp.

std_msgs/Header header  # stamp of the last sample before this held
bool applied            # gaze differs from gaze_raw
bool frozen             # the warp may not change for now
string reason           # for people
uint32 saccades         # count in the evidence
uint32 anchors          # count in the evidence
