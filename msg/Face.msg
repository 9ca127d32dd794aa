# The subject as the wide camera sees them. One for each wide frame.

std_msgs/Header header                 # time of capture; the wide camera's optical frame
uint8 status                           # as in Gaze
sensor_msgs/RegionOfInterest box       # px of the wide image
geometry_msgs/Point left_eye           # m; the person's own left
geometry_msgs/Point right_eye          # m
sensor_msgs/RegionOfInterest[] others  # px; faces that are not the subject
uint32 person                          # the subject's id in People; 0 for nobody yet
