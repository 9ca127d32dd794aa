# The camera rig's targets unless you give your own: a look into the lens is eye contact.
format: gazegraph/targets
version: 1
targets:
  camera: {position_m: [0, 0, 0], radius_m: 0.05, eye_contact: true}
