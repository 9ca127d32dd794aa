# One look of a calibration or a validation.

string id         # a look with the same id replaces it
float64 screen_x  # 0 to 1; NaN if it was not at a screen
float64 screen_y  # 0 to 1
float64 error     # rad; NaN if it is not known
float64 scatter   # rad; RMS angle about the gaze's own centre, in a validation
string problem    # why it was not measured or was left out; empty if it counts
