name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  wheels:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        python: ["3.10", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      # The reference data may not be redistributed, so the tests that read it skip here.
      - run: sudo --preserve-env env "PATH=$PATH" GAZEGRAPH_WITHOUT_SHARED=1 .ci/run

  oldest:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - run: pip install --requirement requirements/oldest.txt
      - run: echo "$PWD/src" >"$(python -c 'import site; print(site.getsitepackages()[0])')/src.pth"
      # There is no ROS here, so the tests that need it may skip.
      - run: env --unset CI pytest -W ignore::DeprecationWarning -W ignore::UserWarning

  colcon:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        distribution: [humble, jazzy, lyrical]
    container:
      image: ros:${{ matrix.distribution }}
      options: --shm-size 1g
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: docker/install-dependencies
      - run: |
          # shellcheck source=/dev/null
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          colcon build
          colcon test --return-code-on-test-failure --event-handlers console_direct+
