# Regions of the simulated screen and infrared rigs' screens.
format: gazegraph/targets
version: 1
targets:
  partner's face: {screen: [0.05, 0.05, 0.45, 0.95]}
  toy: {screen: [0.55, 0.05, 0.95, 0.95]}
