# The looks that the next solve will fit. Latched, and sent on every change.

std_msgs/Header header     # the latest sample
string session             # the id of the Session that they belong to
CalibrationPoint[] points  # those that were not measured are listed too
string message             # what solve last said of them; empty if they have changed since
