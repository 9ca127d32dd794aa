rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    format: gazegraph/bag
    version: 1
  duration:
    nanoseconds: 100000000
  files:
  - duration:
      nanoseconds: 100000000
    message_count: 36
    path: bag_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1800000000466666667
  message_count: 36
  relative_file_paths:
  - bag_0.mcap
  starting_time:
    nanoseconds_since_epoch: 1800000000466666667
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /targets/all
      offered_qos_profiles: '[{history: 1, depth: 64, reliability: 1, durability:
        1, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}]'
      serialization_format: cdr
      type: gazegraph_ros/msg/Targets
  - message_count: 1
    topic_metadata:
      name: /screen
      offered_qos_profiles: '[{history: 1, depth: 64, reliability: 1, durability:
        1, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}]'
      serialization_format: cdr
      type: gazegraph_ros/msg/Screen
  - message_count: 8
    topic_metadata:
      name: /settings
      offered_qos_profiles: '[{history: 1, depth: 64, reliability: 1, durability:
        1, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}]'
      serialization_format: cdr
      type: gazegraph_ros/msg/Settings
  - message_count: 1
    topic_metadata:
      name: /session
      offered_qos_profiles: '[{history: 1, depth: 64, reliability: 1, durability:
        1, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}]'
      serialization_format: cdr
      type: gazegraph_ros/msg/Session
  - message_count: 1
    topic_metadata:
      name: /looks
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gazegraph_ros/msg/Look
  - message_count: 2
    topic_metadata:
      name: /calibration/profile
      offered_qos_profiles: '[{history: 1, depth: 64, reliability: 1, durability:
        1, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}]'
      serialization_format: cdr
      type: gazegraph_ros/msg/Calibration
  - message_count: 3
    topic_metadata:
      name: /face
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gazegraph_ros/msg/Face
  - message_count: 3
    topic_metadata:
      name: /truth/gaze
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gazegraph_ros/msg/Gaze
  - message_count: 3
    topic_metadata:
      name: /eye/image
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gazegraph_ros/msg/EyeImage
  - message_count: 3
    topic_metadata:
      name: /narrow/window
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gazegraph_ros/msg/Window
  - message_count: 3
    topic_metadata:
      name: /eye/limbus
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gazegraph_ros/msg/Limbus
  - message_count: 3
    topic_metadata:
      name: /gaze
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gazegraph_ros/msg/Gaze
  - message_count: 3
    topic_metadata:
      name: /attention
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gazegraph_ros/msg/Attention
  - message_count: 1
    topic_metadata:
      name: /cornea/faces
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gazegraph_ros/msg/CorneaFaces
  version: 5
