<?xml version="1.0"?>
<package format="3">
  <name>gazegraph_ros</name>
  <version>0.1.0</version>
  <description>Gaze tracking for lab and social robots, as a graph of ROS 2 nodes.</description>
  <maintainer email="maintainers@gazegraph.invalid">gazegraph maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <depend>builtin_interfaces</depend>
  <depend>geometry_msgs</depend>
  <depend>sensor_msgs</depend>
  <depend>std_msgs</depend>

  <exec_depend>rosidl_default_runtime</exec_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
