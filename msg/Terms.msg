# What a tracker's licence demands of a recording. Latched.

std_msgs/Header header  # when the driver started
string attribution      # the notice to show
bool needs_consent      # nothing may be stored until consent is confirmed
