# docker compose --file docker/compose.yaml up
services:
  gazegraph:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        ROS_DISTRO: ${ROS_DISTRO:-jazzy}
    command: ros2 launch gazegraph_ros corneal.launch.yaml
    # The host's loopback and shared memory: its own nodes and browser reach the graph, and
    # nothing else does. A private /dev/shm has 64 MB, which loses most camera frames.
    network_mode: host
    ipc: host
    # Shared memory only works between processes of one user.
    user: ${GAZEGRAPH_USER:-1000:1000}
    group_add: [video, dialout]
    # Whole classes of devices, so that a camera or lens that was unplugged can come back.
    device_cgroup_rules:
      - c 81:* rmw  # /dev/video*
      - c 166:* rmw  # /dev/ttyACM*
      - c 188:* rmw  # /dev/ttyUSB*
    volumes:
      - /dev:/dev
      - ${GAZEGRAPH_DATA:-.}:/data
    environment:
      ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
    stop_signal: SIGINT
    stop_grace_period: 20s
