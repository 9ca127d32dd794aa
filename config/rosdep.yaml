# Keys in package.xml that upstream rosdep lacks. docs/deployment.md says how to add this source.
opencv-data:
  debian: [opencv-data]
  ubuntu: [opencv-data]
python3-charset-normalizer-pip:
  "*": {pip: {packages: [charset-normalizer]}}
python3-mcap-pip:
  "*": {pip: {packages: [mcap]}}
python3-polars-pip:
  "*": {pip: {packages: [polars]}}
python3-zstandard-pip:
  "*": {pip: {packages: [zstandard]}}
