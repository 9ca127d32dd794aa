# Gaze on a screen from pupil and glints, corrected from saccades and anchors.
launch:
  - group:
      - include:
          file: $(find-pkg-share gazegraph_ros)/launch/include/common.launch.yaml
          arg:
            - {name: rig_kind, value: infrared}
            - {name: rig_topics, value: eye/features eye/image gaze_raw}
            - {name: calibrated_node, value: gaze_mapper}
      - arg:
          name: source
          default: "0"
          description: "Device, video, folder of images or sim_infrared"
      - arg: {name: calibration, default: "", description: "Camera calibration YAML, if any"}
      - arg: {name: rate, default: "60", description: "Frames a second"}
      - arg: {name: narrow_driver, default: "true", description: "false if an outside driver runs"}
      - arg:
          name: narrow_topics
          default: narrow
          description: "Where the camera's image_raw and camera_info are"
      - arg: {name: screen_file, default: "", description: "The screen's size and place"}
      - arg: {name: mapping, default: "", description: "A person's saved mapping"}

      - node: &node
          exec: container
          args: narrow_camera pupil_tracker
          pkg: gazegraph_ros
          namespace: $(var namespace)
          output: screen
          respawn: "true"
          respawn_delay: 0.2
          remap:
            - {from: narrow/image_raw, to: $(var narrow_topics)/image_raw}
            - {from: narrow/camera_info, to: $(var narrow_topics)/camera_info}
          param:
            - name: narrow_camera
              param:
                - {name: if, value: $(var narrow_driver), type: bool}
                - {name: source, value: $(var source), type: str}
                - {name: calibration, value: $(var calibration), type: str}
                - {name: rate, value: $(var rate), type: float}
                - {name: wait_for, value: pupil_tracker gaze_mapper recalibrator recorder}
            - &clock {name: use_sim_time, value: $(var use_sim_time), type: bool}
            - &file {from: $(var params_file)}
      - node:
          <<: *node
          args: gaze_mapper recalibrator
          param:
            - name: gaze_mapper
              param:
                - {name: screen_file, value: $(var screen_file), type: str}
                - {name: mapping, value: $(var mapping), type: str}
            - *clock
            - *file
