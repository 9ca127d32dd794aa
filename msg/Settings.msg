# One node's parameters, so that a bag says how it was computed, and what it offers. Latched.

std_msgs/Header header  # when the node started
string node             # its name
string stage            # its executable
string version          # of gazegraph
string parameters       # a JSON object
string[] topics         # those that it publishes, as its stage names them
string[] services       # those that it offers, without its own name
