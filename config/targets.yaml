# Things that may be looked at. Copy this, edit it, and launch with targets:=FILE.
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
