# Which direction each pixel of cornea/view shows. Its x runs along down x forward.

uint8 PERSPECTIVE=0
uint8 PANORAMA=1

uint8 projection               # PERSPECTIVE, or PANORAMA: longitude and latitude at even steps
geometry_msgs/Vector3 forward  # unit vector, in the gaze's frame, shown in the middle
geometry_msgs/Vector3 down     # unit vector, at right angles to forward, towards the bottom
float64 field_of_view          # rad, from the left edge to the right
uint32 width                   # px
uint32 height                  # px
