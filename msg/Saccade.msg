# One saccade of the raw gaze.

std_msgs/Header header       # stamp of its first sample
builtin_interfaces/Time end  # stamp of its last sample
float64 start_x              # screen, 0 to 1
float64 start_y              # screen, 0 to 1
float64 end_x                # screen, 0 to 1
float64 end_y                # screen, 0 to 1
float64 amplitude            # rad
float64 peak_velocity        # rad/s
