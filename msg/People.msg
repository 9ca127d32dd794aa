# Everyone in view of a camera, up to eight. One for each frame.

std_msgs/Header header              # time of capture; the camera's optical frame
uint8 status                        # as in Gaze; VALID while the subject's face is in view
sensor_msgs/CameraInfo camera_info  # of the picture
uint32 subject                      # the subject's id, also while they are away; 0 for nobody yet
Person[] people                     # in the order of their ids
