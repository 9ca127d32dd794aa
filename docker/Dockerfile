ARG ROS_DISTRO=jazzy
FROM ros:${ROS_DISTRO}
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /opt/gazegraph

# Dependencies first, so that a change to the code does not install them again.
COPY package.xml src/gazegraph/
COPY config/rosdep.yaml src/gazegraph/config/
COPY docker/install-dependencies src/gazegraph/docker/
RUN src/gazegraph/docker/install-dependencies && rm -rf /var/lib/apt/lists/*

COPY . src/gazegraph
RUN . "/opt/ros/${ROS_DISTRO}/setup.bash" \
    && colcon build --cmake-args -DBUILD_TESTING=OFF \
    && rm -rf build log

ENV XDG_CACHE_HOME=/opt/gazegraph/cache XDG_RUNTIME_DIR=/tmp ROS_HOME=/tmp/ros MPLCONFIGDIR=/tmp/matplotlib
RUN . install/setup.bash && python3 -m gazegraph.files.models

WORKDIR /data
ENTRYPOINT ["/bin/bash", "-c", "source /opt/gazegraph/install/setup.bash && exec \"$@\"", "--"]
CMD ["gazegraph", "demo"]
