# The bag that is being played. Latched, and sent about once a second.

std_msgs/Header header  # the bag's time
string bag              # its path on the player's computer
float64 position        # s since its start
float64 duration        # s
bool ended              # nothing more will be played
