# EdgeScan on 100 lobster trees of 10-100 nodes.
dataset:
  name: lobster
  split: shuffled
  node_order: depth
model:
  name: EdgeScan
train:
  max_steps: 500
test:
  snapshot: last
