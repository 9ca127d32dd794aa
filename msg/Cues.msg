# What the subject's gaze rests on, and the room's lights. Twice a second.

uint8 LEFT=0
uint8 RIGHT=1
uint8 BOTH=2       # the eyes agree, or only one is seen
uint8 UNDECIDED=3  # they disagree, and it is not known which one fixates

std_msgs/Header header  # of the Gaze that this describes
string[] names          # head, network or landmarks; lights; shape. Only those that answered.
float64[] weights       # each one's share of the direction; they add up to 1
uint8 followed_eye      # one of the constants above
RoomLight[] lights      # the steady lights that corneas have mirrored
float64 lights_error    # rad; how well their directions are known, as gaze; NaN without lights
string advice           # what would narrow the error; empty if nothing is amiss
