# A lamp, window or screen, in the frame of Cues.

geometry_msgs/Vector3 direction  # unit vector from where people sit towards the light
bool in_use                      # an eye mirrored it in this frame
float64 seen_share               # of the latest eyes that should have mirrored it
