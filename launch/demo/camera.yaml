# How `gazegraph demo` runs this rig. See docs/methods/simulator.md.
simulated:
  rate: 30
  source: sim_people
  screen_file: $config/camera_screen.yaml
  targets: $config/camera_targets.yaml
real:
  loop: "true"
