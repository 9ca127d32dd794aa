format: gazegraph/warp
version: 1
model: grid
cell: [1.0, 1.0]
columns: 2
shifts: !!binary |
  AAAAAAAAAAAAAIA+AAAAAAAAAAAAAAA/AACAPgAAAD8=
