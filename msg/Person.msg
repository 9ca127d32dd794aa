# One face, in the frame of People. Nothing here tells who it is.

uint8 NETWORK=0    # Intel's gaze network
uint8 LANDMARKS=1  # the iris against the eye's corners
uint8 HEAD=2       # the head's pose alone, as the eyes do not show well enough

uint32 id                         # from 1; kept through absences, and never given to another
uint8 status                      # as in Gaze; whether direction holds. The head always does.
sensor_msgs/RegionOfInterest box  # px
geometry_msgs/Pose head           # m; between the eyes, x out of the face, y to its left, z up
float64 head_yaw                  # rad from the line to the camera, to the picture's right
float64 head_pitch                # rad from that line, up
float64 head_roll                 # rad from the picture's +x towards +y
float64 depth_sigma               # m; standard deviation of the distance
float64 eye_spacing               # px between the eyes, were the head not turned
float64 limbus_radius             # m; expected for the age
PersonEye[] eyes                  # left, then right
uint8 method                      # one of the constants above
geometry_msgs/Vector3 direction   # unit vector; where the face appears to look, uncalibrated
