# Lets ament build against ROS 2 from wheels, as "pip install ." does.

set(Python3_EXECUTABLE "${Python_EXECUTABLE}")
execute_process(
  COMMAND "${Python3_EXECUTABLE}" -c
    "import ament_package, pathlib; print(pathlib.Path(ament_package.__file__).parents[4], end='')"
  OUTPUT_VARIABLE ros_prefix
  COMMAND_ERROR_IS_FATAL ANY)
list(PREPEND CMAKE_PREFIX_PATH "${ros_prefix}")
set(ENV{AMENT_PREFIX_PATH} "${ros_prefix}")

# The wheels' targets name include folders that existed only on their builder's machine, and ours
# would export NumPy's, which CMake refuses when the environment lies inside the source tree.
function(forget_python_include_folders)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
  set_target_properties(${targets} ${PROJECT_NAME}__rosidl_generator_py
    PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
endfunction()
