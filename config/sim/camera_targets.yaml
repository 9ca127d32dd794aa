# What the simulated people at an ordinary camera look at, in its frame.
format: gazegraph/targets
version: 1
targets:
  camera: {position_m: [0, 0, 0], radius_m: 0.05, eye_contact: true}
  ball: {position_m: [-0.3, 0, 0], radius_m: 0.07}
  blocks: {position_m: [0.3, 0, 0], radius_m: 0.07}
