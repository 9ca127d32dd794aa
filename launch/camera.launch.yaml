# Gaze and attention of everyone before an ordinary camera.
launch:
  - group:
      - arg: {name: camera_target, default: "true", description: "A look into the lens is eye contact"}
      - include:
          file: $(find-pkg-share gazegraph_ros)/launch/include/common.launch.yaml
          arg:
            - {name: rig_kind, value: camera}
            - {name: rig_topics, value: people people/gaze face}
            - {name: calibrated_node, value: gaze_estimator}
            - {name: hosts_attention, value: "true"}
      - arg: {name: source, default: "0", description: "Device, video, folder of images or sim_people"}
      - arg: {name: calibration, default: "", description: "Camera calibration YAML; empty: a usual lens"}
      - arg: {name: rate, default: "30", description: "Frames a second"}
      - arg: {name: width, default: "0", description: "Pixels; 0: the calibration's or the camera's"}
      - arg: {name: height, default: "0", description: "Pixels; 0: the calibration's or the camera's"}
      - arg: {name: loop, default: "false", description: "Play a video or folder again and again"}
      - arg: {name: wide_driver, default: "true", description: "false if an outside driver runs"}
      - arg: {name: depth, default: "false", description: "Take distance from aligned depth"}
      - arg:
          name: depth_topics
          default: wide/depth
          description: "Where the image_raw of depth aligned to the camera is"
      - arg: {name: age, default: adult, description: "infant, toddler, child or adult"}
      - arg: {name: method, default: auto, description: "Gaze from the face: network or landmarks"}
      - arg: {name: face_model, default: "", description: "A YuNet file; empty for the best at hand"}
      - arg: {name: close_ups, default: "true", description: "Read the room's lights in large irises"}
      - arg: {name: profile, default: "", description: "A person's calibration"}
      - arg: {name: screen_file, default: "", description: "A screen in the camera's frame"}
      - arg: {name: room_file, default: "", description: "The room's lights; empty learns them"}

      - node:
          <<: &node
            pkg: gazegraph_ros
            namespace: $(var namespace)
            output: screen
            respawn: "true"
            respawn_delay: 0.2
          # In one process, frames reach the face tracker without being copied.
          exec: container
          args: wide_camera face_tracker
          remap:
            - {from: wide/color/image_raw, to: $(var wide_topics)/image_raw}
            - {from: wide/color/camera_info, to: $(var wide_topics)/camera_info}
            - {from: wide/depth/image_raw, to: $(var depth_topics)/image_raw}
            - {from: wide/depth/camera_info, to: $(var depth_topics)/camera_info}
          param:
            - name: wide_camera
              param:
                - {name: if, value: $(var wide_driver), type: bool}
                - {name: source, value: $(var source), type: str}
                - {name: calibration, value: $(var calibration), type: str}
                - {name: rate, value: $(var rate), type: float}
                - {name: width, value: $(var width), type: int}
                - {name: height, value: $(var height), type: int}
                - {name: loop, value: $(var loop), type: bool}
                - {name: wait_for, value: face_tracker gaze_estimator recorder}
            - name: face_tracker
              param:
                - {name: age, value: $(var age), type: str}
                - {name: method, value: $(var method), type: str}
                - {name: face_model, value: $(var face_model), type: str}
                - {name: use_depth, value: $(var depth), type: bool}
                - {name: crop_eyes, value: $(var close_ups), type: bool}
            - {name: rig_file, value: $(var rig_file), type: str}
            - &clock {name: use_sim_time, value: $(var use_sim_time), type: bool}
            - &file {from: $(var params_file)}
      - node:
          <<: *node
          exec: container
          args: limbus_tracker gaze_estimator attention
          param:
            - {name: limbus_tracker, param: [{name: if, value: $(var close_ups), type: bool}]}
            - name: gaze_estimator
              param:
                - {name: close_ups, value: $(var close_ups), type: bool}
                - {name: profile, value: $(var profile), type: str}
                - {name: screen_file, value: $(var screen_file), type: str}
                - {name: room_file, value: $(var room_file), type: str}
                - {name: room_frame, value: $(var room_frame), type: str}
            - name: attention
              param:
                - {name: if, value: $(var attention), type: bool}
                - {name: targets_file, value: $(var targets), type: str}
                - {name: camera_target, value: $(var camera_target), type: bool}
            - *clock
            - *file
