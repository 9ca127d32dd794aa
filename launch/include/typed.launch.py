"""Under ``ros2 launch``, lets arguments that were given win over the parameter file.

A YAML launch file cannot tell a given value from its default. ``gazegraph launch`` can, and passes
this file over.
"""

import json

from launch.actions import OpaqueFunction, SetEnvironmentVariable

from gazegraph.graph.launch_file import TYPED_VARIABLE, typed_parameters
from launch import LaunchContext, LaunchDescription


def _tell_the_nodes(context: LaunchContext) -> list[SetEnvironmentVariable]:
    values = typed_parameters(context.launch_configurations)
    return [SetEnvironmentVariable(TYPED_VARIABLE, json.dumps(values, default=str))]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([OpaqueFunction(function=_tell_the_nodes)])
