# How `gazegraph demo` runs this rig. See docs/methods/simulator.md.
simulated:
  rate: 300
  source: sim
  targets: $config/screen_targets.yaml
