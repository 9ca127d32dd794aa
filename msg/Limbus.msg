# One frame's limbi.

std_msgs/Header header  # as in the EyeImage
uint8 status            # as in Gaze; VALID if any eye is
EyeLimbus[] eyes        # in the order of the crops
uint32 person           # as in the EyeImage
