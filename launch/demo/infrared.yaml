# How `gazegraph demo` runs this rig. See docs/methods/simulator.md.
simulated:
  rate: 60
  source: sim_infrared
  screen_file: $config/infrared_screen.yaml
  mapping: $scratch/mapping.yaml
  targets: $config/screen_targets.yaml
written_by:
  mapping: gazegraph.launching.simulated_mapping:write_simulated_mapping
