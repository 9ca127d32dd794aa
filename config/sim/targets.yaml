# What the simulated person at the corneal rig looks at, in the wide camera's frame.
format: gazegraph/targets
version: 1
targets:
  partner's face: {position_m: [0, -0.2136, -0.0438], radius_m: 0.10}
  robot's eyes: {position_m: [0.215, -0.1614, -0.0227], radius_m: 0.06, eye_contact: true}
  ball: {position_m: [-0.2235, -0.0903, -0.0413], radius_m: 0.045}
  blocks: {position_m: [0.0927, -0.072, -0.0821], radius_m: 0.045}
