# The profile, mapping, warp or subject in force. Latched, and sent on every change.

std_msgs/Header header     # it holds for samples with a later stamp than this
string session             # the id of the Session that it belongs to
string reason              # start, session, reset, load, solve, or the stage's own
string document            # YAML, as in the saved file; empty if there is none
float64 error              # rad; as solve gave it, and NaN if it was not solved here
CalibrationPoint[] points  # the looks that it was solved from
string file                # the file that load took it from
string room                # YAML of the room's lights as known then, which are nobody's own
