# Gaze on a screen from a Tobii or an LSL stream, corrected from saccades and anchors.
launch:
  - group:
      - include:
          file: $(find-pkg-share gazegraph_ros)/launch/include/common.launch.yaml
          arg:
            - {name: rig_kind, value: screen}
            - {name: rig_topics, value: gaze_raw}
            - {name: calibrated_node, value: tobii_driver}
            - {name: hosts_attention, value: "true"}
      - arg:
          name: source
          default: ""
          description: "The tracker's serial number or address, a gaze file, lsl:NAME, or sim"
      - arg: {name: rate, default: "0", description: "Samples a second; 0 keeps the source's"}
      - arg: {name: screen_file, default: "", description: "The screen, if the source lacks one"}
      - arg: {name: warp, default: "", description: "A saved correction to start from"}

      - node:
          exec: container
          # At 1200 Hz, waking another process for each sample would cost more than the work.
          args: tobii_driver recalibrator attention
          pkg: gazegraph_ros
          namespace: $(var namespace)
          output: screen
          respawn: "true"
          respawn_delay: 0.2
          param:
            - name: tobii_driver
              param:
                - {name: source, value: $(var source), type: str}
                - {name: rate, value: $(var rate), type: float}
                - {name: screen_file, value: $(var screen_file), type: str}
                - {name: network, value: $(var network), type: str}
                - {name: wait_for, value: recalibrator recorder}
            - {name: recalibrator, param: [{name: warp, value: $(var warp), type: str}]}
            - name: attention
              param:
                - {name: if, value: $(var attention), type: bool}
                - {name: targets_file, value: $(var targets), type: str}
                - {name: camera_target, value: $(var camera_target), type: bool}
            - {name: use_sim_time, value: $(var use_sim_time), type: bool}
            - {from: $(var params_file)}
