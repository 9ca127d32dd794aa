format: gazegraph/warp
version: 1
model: cubic
x: [0.01, 0.02, 0, 0, 0, 0, 0, 0, 0, 0]
y: [0, 0, 0, 0, 0, 0, 0, 0, 0, -0.04]
