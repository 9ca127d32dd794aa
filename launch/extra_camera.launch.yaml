# A further narrow camera and its lens, beside a corneal graph whose rig file lists it.
launch:
  - group:
      - arg: {name: camera, description: "Its name in the rig file, such as narrow2"}
      - arg: {name: source, description: "Device, video, folder of images or sim"}
      - arg: {name: calibration, default: "", description: "Camera calibration YAML"}
      - arg: {name: rate, default: "30", description: "Frames a second"}
      - arg: {name: lens_port, default: "", description: "Serial port; empty for a fixed focus"}
      - arg: {name: lens_controller, default: scf4, description: "scf4 or grbl"}
      - include:
          file: $(find-pkg-share gazegraph_ros)/launch/include/common.launch.yaml
          arg: [{name: consumers, value: "false"}]

      - node: &node
          exec: narrow_camera
          name: $(var camera)_camera
          pkg: gazegraph_ros
          namespace: $(var namespace)
          output: screen
          respawn: "true"
          respawn_delay: 0.2
          remap: [{from: truth/gaze, to: $(var camera)/truth}]
          param:
            - {name: source, value: $(var source), type: str}
            - {name: calibration, value: $(var calibration), type: str}
            - {name: rate, value: $(var rate), type: float}
            - &camera {name: camera, value: $(var camera), type: str}
            - &rig {name: rig_file, value: $(var rig_file), type: str}
            - &clock {name: use_sim_time, value: $(var use_sim_time), type: bool}
            - &file {from: $(var params_file)}
      - node:
          <<: *node
          exec: autofocus
          name: $(var camera)_autofocus
          param:
            - {name: port, value: $(var lens_port), type: str}
            - {name: controller, value: $(var lens_controller), type: str}
            - *camera
            - *rig
            - *clock
            - *file
