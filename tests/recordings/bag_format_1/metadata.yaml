rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    format: gazegraph/bag
    version: 1
  duration:
    nanoseconds: 95000000
  files:
  - duration:
      nanoseconds: 95000000
    message_count: 64
    path: bag_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1800000000000000000
  message_count: 64
  relative_file_paths:
  - bag_0.mcap
  starting_time:
    nanoseconds_since_epoch: 1800000000000000000
  storage_identifier: mcap
  topics_with_message_count:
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
      name: /screen
      offered_qos_profiles: '[{history: 1, depth: 64, reliability: 1, durability:
        1, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}]'
      serialization_format: cdr
      type: gazegraph_ros/msg/Screen
  - message_count: 2
    topic_metadata:
      name: /markers
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gazegraph_ros/msg/Marker
  - message_count: 20
    topic_metadata:
      name: /gaze_raw
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gazegraph_ros/msg/Gaze
  - message_count: 20
    topic_metadata:
      name: /gaze
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gazegraph_ros/msg/Gaze
  - message_count: 20
    topic_metadata:
      name: /attention
      offered_qos_profiles: ''
      serialization_format: cdr
      type: gazegraph_ros/msg/Attention
  version: 5
