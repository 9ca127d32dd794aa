# A named thing that may be looked at. Fields that its shape does not use are ignored.

uint8 SPHERE=0     # pose.position and radius; a point if radius is 0
uint8 PLANE=1      # a rectangle of width and height, centred in the xy plane of pose
uint8 SCREEN=2     # left, top, right and bottom, on the latched screen
uint8 DIRECTION=3  # direction and angular_radius, such as a region of the corneal view

string name                      # unique; a target of the same name is replaced
uint8 shape                      # one of the constants above
string frame_id                  # any TF frame; empty takes that of the enclosing message
geometry_msgs/Pose pose          # m; the centre, and a plane's rotation
float64 radius                   # m
float64 width                    # m along the x of pose
float64 height                   # m along the y of pose
float64 left                     # 0 at the screen's left edge, 1 at its right
float64 top                      # 0 at the screen's top edge, 1 at its bottom
float64 right                    # 0 to 1
float64 bottom                   # 0 to 1
geometry_msgs/Vector3 direction  # from the eye to a thing whose distance is unknown
float64 angular_radius           # rad
bool eye_contact                 # these are the robot's eyes
float64 lifetime                 # s until it lapses unless sent again; 0 keeps it
string file                      # the targets file that it came from; leave it empty
bool for_session                 # it goes with the session, and hides a target of its name till then
