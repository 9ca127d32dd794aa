# How one eye was seen: all that geometry needs besides the pixels.

uint8 side                          # as in EyeGaze
sensor_msgs/CameraInfo camera_info  # the narrow camera; roi and binning describe the crop
geometry_msgs/Pose camera_pose      # m; the narrow camera in the enclosing message's frame
float64 depth                       # m along the narrow camera's z, to the eye
float64 depth_sigma                 # m; standard deviation of depth
float64 limbus_radius               # m; expected for the subject's age
float64 head_roll                   # rad; the line between the eyes, from image +x towards +y
