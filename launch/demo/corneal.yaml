# How `gazegraph demo` runs this rig. See docs/methods/simulator.md.
simulated:
  rate: 30
  wide_source: sim:$simulation
  narrow_source: sim:$simulation
  lens_port: $terminal
  lens_controller: scf4
  screen_file: $config/corneal_screen.yaml
  targets: $config/targets.yaml
  params_file: $config/parameters.yaml
simulation: [lens_port, lens_controller]
