# Gaze from the reflection in the cornea: a wide camera finds the eyes, a narrow one measures them.
launch:
  - group:
      - arg: {name: estimation, default: "true", description: "Track limbus and gaze here"}
      - include:
          file: $(find-pkg-share gazegraph_ros)/launch/include/common.launch.yaml
          arg:
            - {name: rig_kind, value: corneal}
            - {name: rig_topics, value: eye/limbus eye/image face lens/state}
            - {name: calibrated_node, value: gaze_estimator}
            - {name: hosts_readers, value: $(var estimation)}
      - arg: {name: wide_source, default: "0", description: "Device, video, folder of images or sim"}
      - arg: {name: depth_source, default: "", description: "The same, for depth; empty if none"}
      - arg: {name: narrow_source, default: "2", description: "Device, video, folder of images or sim"}
      - arg: {name: wide_calibration, default: "", description: "Camera calibration YAML"}
      - arg: {name: narrow_calibration, default: "", description: "Camera calibration YAML"}
      - arg: {name: rate, default: "30", description: "Narrow frames a second"}
      - arg: {name: wide_rate, default: "15", description: "Wide frames a second"}
      - arg: {name: wide_driver, default: "true", description: "false if an outside driver runs"}
      - arg: {name: narrow_driver, default: "true", description: "false if an outside driver runs"}
      - arg:
          name: depth_topics
          default: wide/depth
          description: "Where the image_raw of depth aligned to the wide camera is"
      - arg:
          name: narrow_topics
          default: narrow
          description: "Where the narrow camera's image_raw and camera_info are"
      - arg: {name: single_camera, default: "false", description: "The narrow camera does it all"}
      - arg: {name: depth, default: "true", description: "false takes distance from the eye spacing"}
      - arg: {name: age, default: adult, description: "infant, toddler, child or adult"}
      - arg: {name: method, default: auto, description: "Gaze from the face: network or landmarks"}
      - arg: {name: face_model, default: "", description: "A YuNet file; empty for the best at hand"}
      - arg: {name: lens_port, default: "", description: "Serial port; empty for a fixed focus"}
      - arg:
          name: lens_controller
          default: scf4
          description: "What listens on that port"
          choice: [{value: scf4}, {value: grbl}]
      - arg: {name: profile, default: "", description: "A person's calibration"}
      - arg: {name: screen_file, default: "", description: "A screen in the wide camera's frame"}
      - arg: {name: room_file, default: "", description: "The room's lights; empty learns them"}
      - arg: {name: capture, default: "true", description: "Run cameras, faces and lens here"}

      - node:
          <<: &node
            pkg: gazegraph_ros
            namespace: $(var namespace)
            output: screen
            respawn: "true"
            respawn_delay: 0.2
          # In one process, frames reach the nodes that read them without being copied.
          exec: container
          args: wide_camera narrow_camera face_tracker eye_cropper autofocus
          if: $(var capture)
          remap:
            - {from: wide/color/image_raw, to: $(var wide_topics)/image_raw}
            - {from: wide/color/camera_info, to: $(var wide_topics)/camera_info}
            - {from: wide/depth/image_raw, to: $(var depth_topics)/image_raw}
            - {from: wide/depth/camera_info, to: $(var depth_topics)/camera_info}
            - {from: narrow/image_raw, to: $(var narrow_topics)/image_raw}
            - {from: narrow/camera_info, to: $(var narrow_topics)/camera_info}
          param:
            - name: wide_camera
              param:
                - {name: if, value: $(var wide_driver), type: bool}
                - &two_cameras {name: unless, value: $(var single_camera), type: bool}
                - {name: source, value: $(var wide_source), type: str}
                - {name: depth_source, value: $(var depth_source), type: str}
                - {name: calibration, value: $(var wide_calibration), type: str}
                - {name: rate, value: $(var wide_rate), type: float}
            - name: narrow_camera
              param:
                - {name: if, value: $(var narrow_driver), type: bool}
                - {name: source, value: $(var narrow_source), type: str}
                - {name: calibration, value: $(var narrow_calibration), type: str}
                - {name: rate, value: $(var rate), type: float}
                - {name: wait_for, value: face_tracker limbus_tracker gaze_estimator recorder}
            - name: face_tracker
              param:
                - {name: single_camera, value: $(var single_camera), type: bool}
                - {name: narrow_cameras, value: true}
                - {name: method, value: $(var method), type: str}
                - {name: use_depth, value: $(var depth), type: bool}
                - {name: age, value: $(var age), type: str}
                - &model {name: face_model, value: $(var face_model), type: str}
            - {name: eye_cropper, param: [*two_cameras]}
            - name: autofocus
              param:
                - {name: port, value: $(var lens_port), type: str}
                - {name: controller, value: $(var lens_controller), type: str}
            - {name: rig_file, value: $(var rig_file), type: str}
            - &clock {name: use_sim_time, value: $(var use_sim_time), type: bool}
            - &file {from: $(var params_file)}

      - node:
          <<: *node
          exec: container
          args: limbus_tracker gaze_estimator attention robot_bridge
          if: $(var estimation)
          param:
            - name: gaze_estimator
              param:
                - {name: profile, value: $(var profile), type: str}
                - {name: screen_file, value: $(var screen_file), type: str}
                - {name: room_file, value: $(var room_file), type: str}
                - {name: room_frame, value: $(var room_frame), type: str}
            - name: attention
              param:
                - {name: if, value: $(var attention), type: bool}
                - {name: targets_file, value: $(var targets), type: str}
                - {name: camera_target, value: $(var camera_target), type: bool}
            - name: robot_bridge
              param:
                - {name: if, value: $(var consumers), type: bool}
                - {name: rig_file, value: $(var rig_file), type: str}
                - {name: room_frame, value: $(var room_frame), type: str}
            - *clock
            - *file
      - node:
          <<: *node
          exec: container
          args: corneal_view monitor
          if: $(var estimation)
          launch-prefix: nice  # under overload, gaze and the recording come first
          param:
            - {name: corneal_view, param: [*model]}
            - name: monitor
              param:
                - {name: if, value: $(var consumers), type: bool}
                - {name: port, value: $(var monitor_port), type: int}
                - {name: rig, value: $(var rig_kind), type: str}
            - *clock
            - *file
