# Where the person looks. Every source sends exactly one for each frame or sample.
# Unless status is VALID, every number is NaN. So is whatever a source cannot know.

uint8 VALID=0
uint8 NO_FACE=1       # the subject's face is not in the wide view
uint8 OUT_OF_VIEW=2   # no eye is in a narrow view
uint8 TOO_FAR=3       # the eye is too small in the image, or beyond the lens's range
uint8 BLINK=4
uint8 DEFOCUSED=5
uint8 LOST=6          # no eye could be measured
uint8 UNCALIBRATED=7  # the source needs a calibration before it can answer

std_msgs/Header header           # time of capture; an optical frame (x right, y down, z forward)
uint8 status                     # one of the constants above
geometry_msgs/Point origin       # m; the eye, or the point between both
geometry_msgs/Vector3 direction  # unit vector along the visual axis, out of the eye
float64 error95                  # rad; the true direction is this close 95 % of the time
float64 screen_x                 # 0 at the screen's left edge, 1 at its right
float64 screen_y                 # 0 at the screen's top edge, 1 at its bottom
float64 reflection_u             # px of the full narrow image where the first valid eye
float64 reflection_v             # px; mirrors the point of gaze
EyeGaze[] eyes                   # each eye that the source reports
uint32 person                    # whose it is, as in People; 0 if the source tells nobody apart
