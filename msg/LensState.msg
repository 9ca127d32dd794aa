# The focus motor. Unknown values are NaN.

uint8 READY=0
uint8 MOVING=1
uint8 HOMING=2
uint8 FAULT=3

std_msgs/Header header    # time of the reading
uint8 mode                # one of the constants above
float64 position          # the controller's units: steps (SCF4) or mm (Grbl)
float64 target            # the same units; where the motor was last sent
float64 focus_distance    # m; what is sharp at position
float64 subject_distance  # m; what should be
