# Targets to add, move or remove.

std_msgs/Header header  # the frame of the targets
Target[] targets        # those that change
