# What the demo sets besides its launch arguments.
/**/corneal_view:
  ros__parameters:
    camera_pitch_deg: 20.0
