# The part of its sensor that a narrow camera should send.

std_msgs/Header header            # stamp of the frame that the request follows from
sensor_msgs/RegionOfInterest roi  # px of the full image; all zero asks for all of it
