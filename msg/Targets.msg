# On "targets", changes to what may be looked at. On "targets/all", latched, all that is in force.

std_msgs/Header header  # from when this holds (0: now); the targets' frame (empty: the gaze's)
Target[] targets        # to add or move
string[] remove         # names of targets that are gone
string watched          # a target that the person is probably watching; only this makes anchors
float64 watched_for     # s from the stamp; 0 ends an earlier claim
