# A bag in the place of a rig, with /clock, for the monitor, RViz and a robot's own nodes.
launch:
  - group:
      - arg: {name: bag, description: "The bag's folder"}
      - arg: {name: rate, default: "1", description: "Speed, as a multiple of real time"}
      - arg: {name: loop, default: "false", description: "Start again at the end"}
      - arg: {name: exclude, default: "", description: "Topics to leave out, separated by spaces"}
      - arg: {name: use_sim_time, default: "true", description: "Follow the bag's /clock"}
      - arg:
          name: attention
          default: "false"
          description: "Work it out again; then exclude:='attention looks targets/all'"
      - include:
          file: $(find-pkg-share gazegraph_ros)/launch/include/common.launch.yaml
          arg: [{name: rig_kind, value: replay}]

      - node:
          exec: player
          pkg: gazegraph_ros
          namespace: $(var namespace)
          output: screen
          param:
            - {name: bag, value: $(var bag), type: str}
            - {name: rate, value: $(var rate), type: float}
            - {name: loop, value: $(var loop), type: bool}
            - {name: exclude, value: $(var exclude), type: str}
            - {name: wait_for, value: recorder}
            - {from: $(var params_file)}
