<?xml version="1.0"?>
<package format="3">
  <name>gazegraph_ros</name>
  <version>0.2.0</version>
  <description>Gaze tracking for lab and social robots, as a graph of ROS 2 nodes.</description>
  <maintainer email="maintainers@gazegraph.invalid">gazegraph maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <depend>builtin_interfaces</depend>
  <depend>geometry_msgs</depend>
  <depend>sensor_msgs</depend>
  <depend>std_msgs</depend>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>launch_yaml</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rmw_fastrtps_cpp</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>tf2_ros_py</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <exec_depend>python3-aiohttp</exec_depend>
  <exec_depend>python3-h5py</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-joblib</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-pip</exec_depend>
  <exec_depend>python3-psutil</exec_depend>
  <exec_depend>python3-rosbags-pip</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-serial</exec_depend>
  <exec_depend>python3-sklearn</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <!-- Upstream rosdep has no keys for these; config/rosdep.yaml defines them. -->
  <exec_depend>python3-av-pip</exec_depend>
  <exec_depend>python3-chardet-pip</exec_depend>
  <exec_depend>python3-fastexcel-pip</exec_depend>
  <exec_depend>python3-lazy-loader-pip</exec_depend>
  <exec_depend>python3-mcap-pip</exec_depend>
  <exec_depend>python3-openvino-pip</exec_depend>
  <exec_depend>python3-polars-pip</exec_depend>
  <exec_depend>python3-zstandard-pip</exec_depend>

  <test_depend>launch_testing_ament_cmake</test_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
