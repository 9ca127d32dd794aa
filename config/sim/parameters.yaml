# What the demo sets besides its launch arguments.
/**/corneal_view:
  ros__parameters:
    camera_pitch_deg: 20.0
/**/autofocus:
  ros__parameters:
    wait_for: narrow_camera  # which creates the simulated lens's port
