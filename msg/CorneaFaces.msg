# The faces in one corneal view.

std_msgs/Header header  # as in the Gaze
uint8 status            # as in Gaze
CorneaFace[] faces      # all that were found
