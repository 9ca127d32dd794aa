# Where the face and the toy are on each stimulus: left, top, right and bottom, from 0 to 1.
format: gazegraph/targets
version: 1
stimuli:
  face left:
    face: {screen: [0.05, 0.2, 0.45, 0.8]}
    toy: {screen: [0.55, 0.2, 0.95, 0.8]}
  face right:
    face: {screen: [0.55, 0.2, 0.95, 0.8]}
    toy: {screen: [0.05, 0.2, 0.45, 0.8]}
