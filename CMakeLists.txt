cmake_minimum_required(VERSION 3.22)
project(gazegraph_ros)

include(cmake/ros_wheels.cmake)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
set(message_packages builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(package IN LISTS message_packages)
  find_package(${package} REQUIRED)
endforeach()

file(GLOB interfaces RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${message_packages})
ament_export_dependencies(rosidl_default_runtime)
forget_python_include_folders()

install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME})

function(install_executable name destination ENTRY_MODULE ENTRY_ARGUMENT)
  # Under --symlink-install this file itself is what runs.
  configure_file(cmake/executable.py.in executables/${name} @ONLY FILE_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/executables/${name} DESTINATION ${destination})
endfunction()

if(SKBUILD)
  set(PYTHON_FOR_EXECUTABLES "/usr/bin/env python3")
else()
  # A wheel gets the Python package and the command from pyproject.toml instead.
  set(PYTHON_FOR_EXECUTABLES "${Python3_EXECUTABLE}")
  ament_get_python_install_dir(site_packages)
  install(DIRECTORY src/gazegraph DESTINATION ${site_packages} PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY config launch msg srv DESTINATION ${site_packages}/gazegraph/share)
  install_executable(gazegraph bin cli "")

  if(BUILD_TESTING)
    find_package(launch_testing_ament_cmake QUIET)
    if(launch_testing_ament_cmake_FOUND)
      add_launch_test(tests/colcon/launch_files.py TIMEOUT 300)
    else()
      message(STATUS "Skipping the launch tests: launch_testing_ament_cmake is not installed")
    endif()
  endif()
endif()

file(GLOB stages CONFIGURE_DEPENDS src/gazegraph/stages/[a-z]*.py)
foreach(stage IN LISTS stages)
  get_filename_component(node ${stage} NAME_WE)
  install_executable(${node} lib/${PROJECT_NAME} nodes.main "\"${node}\"")
endforeach()
install_executable(container lib/${PROJECT_NAME} nodes.main "")

ament_package()
