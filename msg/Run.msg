# A series of targets being shown. Latched, and sent at its start, each target and its end.

uint8 CALIBRATION=0
uint8 VALIDATION=1
uint8 GRID=2

uint8 RUNNING=0
uint8 DONE=1
uint8 CANCELLED=2

std_msgs/Header header         # when this began to hold
string session                 # the id of the Session that it belongs to
builtin_interfaces/Time start  # of the run, which it identifies
uint8 kind                     # CALIBRATION, VALIDATION or GRID
uint8 state                    # RUNNING, DONE or CANCELLED; one that never ends was cancelled
uint32 shown                   # targets so far
uint32 total                   # targets in all
