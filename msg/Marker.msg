# An event of the experiment, sent by its own program.

uint8 NOTE=0
uint8 TRIAL_START=1
uint8 TRIAL_END=2
uint8 STIMULUS_ON=3
uint8 STIMULUS_OFF=4

std_msgs/Header header        # when it happened; the frame of position
uint8 kind                    # one of the constants above
string label                  # the trial's or the stimulus's name
float64 screen_x              # 0 to 1; where a stimulus to be looked at is; none if NaN or (0, 0)
float64 screen_y              # 0 to 1
geometry_msgs/Point position  # m; the same in space; unused if NaN or if frame_id is empty
