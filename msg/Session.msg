# Who is being tracked, and whether they are being recorded. Latched.

std_msgs/Header header  # when this began to hold
string id               # unique to one "session start"; a new one resets every calibration
string participant      # the study's own identifier
bool recording          # a bag is being written
string bag              # its folder on the recorder's computer
string directory        # where bags go; empty unless recording is wanted
bool consent            # the participant or their guardian has agreed to be recorded
bool withdrawn          # they took their consent back, so nothing may be recorded
