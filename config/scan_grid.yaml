# EdgeScan on 100 grids of 100-361 nodes.
dataset:
  name: grid
  split: shuffled
  node_order: breadth
model:
  name: EdgeScan
train:
  max_steps: 2000
test:
  snapshot: last
