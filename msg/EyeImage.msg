# One narrow frame's eye crops.

std_msgs/Header header  # time of capture; the frame in which gaze will be given
uint8 status            # as in Gaze
EyeCrop[] crops         # none unless status is VALID
uint32 person           # the subject's id in People; 0 for nobody yet
