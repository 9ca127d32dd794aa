# The faces in one corneal view. Each cornea/view has one of these, under the same stamp.

std_msgs/Header header  # as in the Gaze
uint8 status            # as in Gaze; unless VALID there is no view
CorneaFace[] faces      # all that were found
CorneaView view         # the geometry of cornea/view
