# The published gaze at targets that no calibration was fitted to. Latched.

std_msgs/Header header     # the last sample measured; a later calibration outdates it
string session             # the id of the Session that it belongs to
float64 accuracy           # rad; the mean error of the points measured, NaN if none was
float64 scatter            # rad; the mean of their scatter
CalibrationPoint[] points  # all the targets
