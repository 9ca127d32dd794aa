# The screen on which the simulated person at the corneal rig sees calibration targets.
format: gazegraph/screen
version: 1
screen_px: [1920, 1200]
frame_id: wide_optical_frame
top_left_mm: [200.0, -270.3, 12.94]
top_right_mm: [-200.0, -270.3, 12.94]
bottom_left_mm: [200.0, -35.37, -72.57]
viewer_mm: [0.0, 40.0, 500.0]
