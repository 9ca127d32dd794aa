# Things that may be looked at. Copy this, edit it, and launch with targets:=FILE,
# or give it to export and report as --targets FILE.
format: gazegraph/targets
version: 1

# Without a frame, coordinates are in the gaze's: for a camera, x to the right of its picture,
# y down and z out of the lens. Any TF frame will do, here for all targets or on each.
# frame: base_link

targets:
  # A sphere. Looks at a target with eye_contact are eye contact with the robot.
  robot's eyes: {position_m: [0, -0.05, 0], radius_m: 0.06, eye_contact: true}

  # A point.
  bell: {position_m: [0.3, 0, 0]}

  # A rectangle in the frame's xy plane, turned about the fixed x, y and z axes as in URDF.
  # What lies on it or in front of it wins over it.
  table: {position_m: [0, 0.25, 0.2], size_m: [0.8, 0.5], rpy_deg: [90, 0, 0]}

  # A direction from the eye, for a thing whose distance is unknown.
  window: {direction: [-1, -0.2, -1], radius_deg: 10}

  # Left, top, right and bottom on the screen, from 0 to 1; the rig must have a screen.
  # left picture: {screen: [0.05, 0.2, 0.45, 0.8]}

  # Something that moves with a TF frame.
  # gripper: {frame: tool0, position_m: [0, 0, 0], radius_m: 0.05}

# On the screen, places are pixels if this line gives its resolution.
# screen_px: [1920, 1080]

# For export and report, each stimulus may have targets of its own, and areas have more forms.
stimuli:
  chase:
    # An ellipse, by the left, top, right and bottom of the box round it.
    sun: {ellipse: [0.8, 0.05, 0.95, 0.3]}
    hill: {polygon: [[0, 1], [0.3, 0.6], [0.6, 1]]}
    # Any form moves if it has places by seconds since the stimulus came on. It glides from one
    # to the next, and is absent before the first and after the last.
    car:
      screen:
        0: [0, 0.4, 0.2, 0.55]
        2.5: [0.8, 0.4, 1, 0.55]

# Where a stimulus's picture lay, unless it was centred and as large as fits the screen.
pictures:
  chase: [0, 0.1, 1, 0.9]
