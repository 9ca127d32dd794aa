# Keys in package.xml that upstream rosdep lacks, or has too old. See docs/deployment.md.
python3-av-pip:
  "*": {pip: {packages: [av]}}
python3-chardet-pip:
  "*": {pip: {packages: [chardet]}}
python3-fastexcel-pip:
  "*": {pip: {packages: [fastexcel]}}
python3-lazy-loader-pip:
  "*": {pip: {packages: [lazy-loader]}}
python3-mcap-pip:
  "*": {pip: {packages: [mcap]}}
python3-openvino-pip:
  "*": {pip: {packages: [openvino]}}
python3-polars-pip:
  "*": {pip: {packages: [polars]}}
python3-zstandard-pip:
  "*": {pip: {packages: [zstandard]}}
