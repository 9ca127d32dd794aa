# What every graph shares: arguments, privacy, and the nodes that consume gaze.
# Include it inside a group, so that its environment reaches no other node. A rig that runs
# attention itself sets hosts_attention; one that also runs robot_bridge and monitor, hosts_readers.
launch:
  - include: {file: $(find-pkg-share gazegraph_ros)/launch/include/typed.launch.py}
  - arg: {name: namespace, default: "", description: "Namespace of all nodes and topics"}
  - arg:
      name: network
      default: local
      description: "What other computers can reach: nothing (local), results (gaze) or all"
      choice: [{value: local}, {value: gaze}, {value: all}]
  - arg:
      name: params_file
      default: $(find-pkg-share gazegraph_ros)/config/parameters.yaml
      description: "Parameters of the nodes; arguments that you give win over it"
  - arg: {name: use_sim_time, default: "false", description: "Follow /clock"}
  - arg: {name: record, default: "", description: "Folder to record into; empty records nothing"}
  - arg: {name: study, default: "", description: "Folder for each session's bag, and none before"}
  - arg: {name: consent, default: "false", description: "The participant agreed to be recorded"}
  - arg: {name: room_video, default: "false", description: "Also record the wide camera"}
  - arg: {name: attention, default: "true", description: "Work out what is being looked at"}
  - arg: {name: targets, default: "", description: "YAML file of things that may be looked at"}
  - arg: {name: camera_target, default: "false", description: "A look into the lens is eye contact"}
  - arg: {name: room_frame, default: "", description: "A TF frame fixed in the room, if cameras turn"}
  - arg: {name: monitor_port, default: "8765", description: "Port of the monitor; 0 turns it off"}
  - arg: {name: lsl, default: "false", description: "Join Lab Streaming Layer; needs network:=gaze"}
  - arg: {name: lsl_markers, default: "", description: "The marker stream to record; empty is all"}
  - arg:
      name: consumers
      default: "true"
      description: "Run attention, robot_bridge, monitor and recorder on this computer"
  - arg: {name: rig_file, default: "", description: "Cameras and lens; empty is config/rig.yaml"}
  - arg:
      name: wide_topics
      default: wide/color
      description: "Where the wide camera's image_raw and camera_info are"

  - set_env: {name: GAZEGRAPH_NETWORK, value: $(var network)}
  - set_env: {name: GAZEGRAPH_LAUNCHED, value: "1"}

  - let: {name: attention, value: "false", unless: $(var consumers)}

  - group:
      if: $(var consumers)
      children:
        - node: &node
            exec: recorder
            pkg: gazegraph_ros
            namespace: $(var namespace)
            output: screen
            respawn: "true"
            respawn_delay: 0.2
            remap:
              - {from: wide/color/image_raw, to: $(var wide_topics)/image_raw}
              - {from: wide/color/camera_info, to: $(var wide_topics)/camera_info}
            param:
              - {name: directory, value: $(var record), type: str}
              - {name: study, value: $(var study), type: str}
              - {name: consent, value: $(var consent), type: bool}
              - {name: room_video, value: $(var room_video), type: bool}
              - {name: rig_file, value: $(var rig_file), type: str}
              - &clock {name: use_sim_time, value: $(var use_sim_time), type: bool}
              - &file {from: $(var params_file)}
        - node:
            <<: *node
            exec: container
            args: attention robot_bridge
            unless: $(var hosts_readers false)
            param:
              - name: attention
                param:
                  - {name: if, value: $(var attention), type: bool}
                  - {name: unless, value: $(var hosts_attention false), type: bool}
                  - {name: targets_file, value: $(var targets), type: str}
                  - {name: camera_target, value: $(var camera_target), type: bool}
              - name: robot_bridge
                param:
                  - {name: rig_file, value: $(var rig_file), type: str}
                  - {name: room_frame, value: $(var room_frame), type: str}
              - *clock
              - *file
        - node:
            <<: *node
            exec: lsl_bridge
            if: $(var lsl)
            param:
              - {name: markers_from, value: $(var lsl_markers), type: str}
              - {name: network, value: $(var network), type: str}
              - *clock
              - *file
        - node:
            <<: *node
            exec: monitor
            unless: $(var hosts_readers false)
            launch-prefix: nice  # under overload, gaze and the recording come first
            param:
              - {name: port, value: $(var monitor_port), type: int}
              - {name: rig, value: $(var rig_kind), type: str}
              - *clock
              - *file
