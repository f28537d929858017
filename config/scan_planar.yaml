# EdgeScan on 200 Delaunay triangulations of 64 points.
dataset:
  name: planar
  split: shuffled
  node_order: shell
model:
  name: EdgeScan
train:
  max_steps: 7000
test:
  snapshot: last
