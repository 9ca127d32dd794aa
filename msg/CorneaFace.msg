# A face in the person's own view.

sensor_msgs/RegionOfInterest box  # px of cornea/view
geometry_msgs/Vector3 direction   # unit vector from the eye to the face, in the gaze's frame
float64 angular_radius            # rad
bool looked_at                    # the gaze is on it
