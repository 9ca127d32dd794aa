# One node's parameters, so that a bag says how it was computed. Latched.

std_msgs/Header header  # when the node started
string node             # its name
string stage            # its executable
string version          # of gazegraph
string parameters       # a JSON object
