# The simulated infrared rig's screen. The camera stands below it, in its plane.
format: gazegraph/screen
version: 1
screen_px: [1920, 1200]
frame_id: narrow_optical_frame
top_left_mm: [200.0, -310.3, 112.94]
top_right_mm: [-200.0, -310.3, 112.94]
bottom_left_mm: [200.0, -75.37, 27.43]
viewer_mm: [0.0, 0.0, 600.0]
