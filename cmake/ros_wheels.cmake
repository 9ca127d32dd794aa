# Lets ament build against ROS 2 from wheels. It does nothing on a ROS distribution.

if(SKBUILD)
  set(Python3_EXECUTABLE "${Python_EXECUTABLE}")
elseif(NOT DEFINED Python3_EXECUTABLE)
  find_program(Python3_EXECUTABLE python3 REQUIRED)
endif()
execute_process(
  COMMAND "${Python3_EXECUTABLE}" -c
    "from importlib.metadata import distribution; print(distribution('ros-ament-package').locate_file('../../..'), end='')"
  OUTPUT_VARIABLE wheels_prefix
  ERROR_QUIET)
if(wheels_prefix)
  get_filename_component(wheels_prefix "${wheels_prefix}" ABSOLUTE)
  list(PREPEND CMAKE_PREFIX_PATH "${wheels_prefix}")
  set(ENV{AMENT_PREFIX_PATH} "${wheels_prefix}")
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
endif()

# The wheels' targets name include folders that existed only on their builder's machine, and ours
# would export NumPy's, which CMake refuses when the environment lies inside the source tree.
function(forget_python_include_folders)
  if(wheels_prefix)
    get_directory_property(targets IMPORTED_TARGETS)
    list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
    set_target_properties(${targets} ${PROJECT_NAME}__rosidl_generator_py
      PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
  endif()
endfunction()
