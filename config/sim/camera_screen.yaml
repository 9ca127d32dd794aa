# The screen on which the simulated people at an ordinary camera see calibration targets.
format: gazegraph/screen
version: 1
screen_px: [1920, 1200]
frame_id: wide_optical_frame
top_left_mm: [200.0, -270.0, 0.0]
top_right_mm: [-200.0, -270.0, 0.0]
bottom_left_mm: [200.0, -20.0, 0.0]
viewer_mm: [-42.0, -30.0, 600.0]
